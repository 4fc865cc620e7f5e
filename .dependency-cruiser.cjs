const BASE = ['util', 'geometry', 'text', 'domain', 'messages'];
const IO = [...BASE, 'image', 'net'];
const PURE_FEATURES = ['editing', 'transcripts', 'evaluation'];
const CORE = [...IO, 'recognition', 'iiif', ...PURE_FEATURES, 'models', 'sources'];
const FEATURES = ['search', 'finetuning', 'calibration', 'workers'];
/** The interfaces reach the database through `services` only. */
const INTERFACE = [...CORE, 'services'];

/** For each directory of `src/`, the other directories that it may import. Each imports only earlier entries. */
const ALLOWED_IMPORTS = {
  util: [],
  geometry: ['util'],
  text: ['util'],
  domain: ['util', 'geometry', 'text'],
  messages: ['util', 'text', 'domain'],
  image: BASE,
  net: BASE,
  recognition: [...BASE, 'image'],
  iiif: [...IO, 'recognition'],
  editing: [...BASE, 'image', 'recognition'],
  transcripts: [...BASE, 'recognition', 'editing'],
  evaluation: [...BASE, 'image', 'recognition', 'transcripts'],
  models: [...IO, 'recognition'],
  sources: [...IO, 'iiif', 'transcripts'],
  store: [...BASE, 'recognition', 'editing'],
  search: [...BASE, 'editing', 'store'],
  finetuning: CORE,
  calibration: [...CORE, 'finetuning'],
  workers: [...CORE, 'store', 'search', 'finetuning'],
  services: [...CORE, 'store', ...FEATURES],
  http: INTERFACE,
  library: [...INTERFACE, 'http'],
  cli: [...INTERFACE, 'http', 'workers'],
};

const directoryRules = Object.entries(ALLOWED_IMPORTS).map(([directory, allowed]) => ({
  name: `${directory}-imports`,
  severity: 'error',
  from: { path: `^src/${directory}/` },
  to: { path: '^src/', pathNot: `^src/(${[directory, ...allowed].join('|')})/` },
}));

module.exports = {
  forbidden: [
    ...directoryRules,
    {
      name: 'unlisted-directory',
      severity: 'error',
      from: { path: '^src/', pathNot: `^src/(${Object.keys(ALLOWED_IMPORTS).join('|')})/` },
      to: {},
    },
    { name: 'no-module-cycles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'no-directory-cycles',
      severity: 'error',
      scope: 'folder',
      from: { path: '^src/' },
      to: { circular: true },
    },
    {
      name: 'sql-only-in-store-and-search',
      severity: 'error',
      from: { path: '^src/', pathNot: '^src/(store|search)/' },
      to: { path: 'node_modules/(drizzle-orm|better-sqlite3|@types/better-sqlite3)/' },
    },
    {
      name: 'app-uses-only-the-public-api',
      severity: 'error',
      from: { path: '^static-viewer/', pathNot: '^static-viewer/local/' },
      to: { path: '^src/', pathNot: `^src/(${BASE.join('|')})/`, dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'browser-recognition-needs-no-node',
      severity: 'error',
      from: { path: '^static-viewer/local/worker' },
      to: { path: '^(node:)?(fs|path|zlib|crypto|buffer)|node_modules/(sharp|onnxruntime-node)/', reachable: true },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
