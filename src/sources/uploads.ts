import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Fault, getErrorMessage } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import { getErrorCode, translateStorageError } from '../domain/storage-errors.ts';
import { toPortableFileName } from '../text/file-name.ts';
import { writeFileAtomically } from '../util/atomic-write.ts';
import { generateKey, isKey } from '../util/keys.ts';

/** An upload that has not become a document is removed this long after its last file was added. */
const UNUSED_UPLOAD_TTL_MS = 24 * 3_600_000;
/** Present in `ID/` until the upload becomes a document. Only an upload that has it is ever removed as unused. */
const UNUSED_MARKER = '.unused';

const toSafeName = (name: string): string => toPortableFileName(name) || 'Images';

/** Files that were sent over HTTP. Each upload is a directory `ID/LABEL/`, which is then read like any other. */
export class Uploads {
  private readonly rootDirectory: string;

  /** @param rootDirectory Created with the first upload. Its parent must exist. */
  constructor(rootDirectory: string) {
    this.rootDirectory = join(realpathSync.native(dirname(rootDirectory)), basename(rootDirectory));
  }

  /** Returns the new upload's id. */
  create(label: string): string {
    this.removeUnusedUploads();
    const id = generateKey();
    mkdirSync(join(this.rootDirectory, id, toSafeName(label)), { recursive: true });
    writeFileSync(join(this.rootDirectory, id, UNUSED_MARKER), '');
    return id;
  }

  getDirectory(id: string): string {
    const parent = join(this.rootDirectory, id);
    const entries = isKey(id) && existsSync(parent) ? readdirSync(parent, { withFileTypes: true }) : [];
    const directory = entries.find((entry) => entry.isDirectory());
    if (!directory) throw new Fault('missing', `upload: there is no upload "${id}".`);
    return join(parent, directory.name);
  }

  async addFile(id: string, name: string, content: AsyncIterable<Uint8Array>): Promise<void> {
    const directory = this.getDirectory(id);
    const fileName = toSafeName(name);
    const conflict = new Fault('conflict', `name: upload ${id} already has a file named "${fileName}". Rename one.`);
    if (existsSync(join(directory, fileName))) throw conflict;
    if (readdirSync(directory).length >= LIMITS.uploadedFiles) {
      throw new Fault('limit', `Upload ${id} has ${LIMITS.uploadedFiles} files, which is the limit. Split it.`);
    }
    try {
      await writeFileAtomically(join(directory, fileName), content, { overwrite: false });
    } catch (error) {
      // A concurrent request for the same name finished first.
      if (getErrorCode(error) === 'EEXIST') throw conflict;
      const translated = translateStorageError(error, `"${name}"`);
      if (translated !== error || !(error as NodeJS.ErrnoException).syscall) throw translated;
      throw new Fault('system', `"${name}" cannot be stored in ${directory} (${getErrorMessage(error)}).`);
    }
  }

  /**
   * The current directory of the upload that a document's `location` names, if it names one. The two differ after the
   * data directory has been moved, or restored from a backup.
   */
  resolveLocation(location: string): string | undefined {
    // The location may have been stored on another platform.
    const [rootName, id = '', label] = location.split(/[\\/]/).slice(-3);
    if (rootName !== basename(this.rootDirectory) || !isKey(id)) return undefined;
    const directory = join(this.rootDirectory, id, label);
    return existsSync(directory) ? directory : undefined;
  }

  /** Exempts the upload at `location`, if it is one, from removal as unused. */
  markUsed(location: string): void {
    const directory = this.resolveLocation(location);
    if (directory) rmSync(join(dirname(directory), UNUSED_MARKER), { force: true });
  }

  /** Removes the upload at `location`, if it is one. */
  remove(location: string): void {
    const directory = this.resolveLocation(location);
    if (directory) rmSync(dirname(directory), { recursive: true, force: true });
  }

  private removeUnusedUploads(): void {
    const ids = existsSync(this.rootDirectory) ? readdirSync(this.rootDirectory).filter(isKey) : [];
    for (const id of ids.filter((id) => existsSync(join(this.rootDirectory, id, UNUSED_MARKER)))) {
      const parent = join(this.rootDirectory, id);
      const times = readdirSync(parent).map((name) => statSync(join(parent, name)).mtimeMs);
      if (Date.now() - Math.max(...times) > UNUSED_UPLOAD_TTL_MS) rmSync(parent, { recursive: true });
    }
  }
}
