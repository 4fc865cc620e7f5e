// Turns a data directory from `record-stored-data.ts` into a fixture of the upgrade tests.
//
//   node scripts/pack-stored-data.ts DATA_DIRECTORY GIT_REVISION test/fixtures/release-VERSION
import assert from 'node:assert/strict';
import { packDataDirectory } from '../test/support/stored-data.ts';

const [dataDirectory, revision, fixtureDirectory] = process.argv.slice(2);
assert(fixtureDirectory, 'Usage: pack-stored-data.ts DATA_DIRECTORY GIT_REVISION FIXTURE_DIRECTORY');
packDataDirectory(dataDirectory, revision, fixtureDirectory);
