// A folder may import only from the folders before it in this list. The plain file helpers serve `process` too.
const folders = [
  'core',
  'process',
  'store',
  'programs',
  'clients',
  'signals',
  'verdict',
  'rules',
  'sessions',
  'probe',
  'history',
  'notify',
  'netdata',
  'brake',
  'admission',
  'kill',
  'protect',
  'hooks',
  'supervise',
  'monitor',
  'setup',
  'cli',
];

const FILE_HELPERS = '^src/store/files[.]ts$';

const orderRules = folders.map((folder, place) => ({
  name: `${folder}-imports-downwards`,
  severity: 'error',
  from: { path: `^src/${folder}/` },
  to: {
    path: '^src/',
    pathNot: [`^src/(${folders.slice(0, place + 1).join('|')})/`, ...(folder === 'process' ? [FILE_HELPERS] : [])],
  },
}));

module.exports = {
  forbidden: [
    ...orderRules,
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'no-unresolved', severity: 'error', from: {}, to: { couldNotResolve: true } },
    {
      name: 'pure-folders-do-no-io',
      severity: 'error',
      from: { path: '^src/(core|signals|verdict|brake)/' },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?(crypto|path)$' },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
};
