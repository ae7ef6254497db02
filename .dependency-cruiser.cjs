// A folder may import from the layers below it, and from its own layer only as listed in `sideways`.
const layers = [
  ['cli'],
  ['monitor', 'setup', 'supervise', 'agents'],
  ['admission'],
  ['kill', 'probe', 'engine'],
  ['signals', 'verdict'],
  ['host'],
  ['model'],
];
const sideways = { setup: ['agents', 'supervise'], supervise: ['agents'], verdict: ['signals'] };

const layerRules = layers.flatMap((layer, depth) =>
  layer.map((folder) => {
    const allowed = [folder, ...(sideways[folder] ?? []), ...layers.slice(depth + 1).flat()];
    return {
      name: `${folder}-imports-downwards`,
      severity: 'error',
      from: { path: `^src/${folder}/` },
      to: { path: '^src/', pathNot: `^src/(${allowed.join('|')})/` },
    };
  }),
);

module.exports = {
  forbidden: [
    ...layerRules,
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'no-unresolved', severity: 'error', from: {}, to: { couldNotResolve: true } },
    {
      name: 'pure-layers-do-no-io',
      severity: 'error',
      from: { path: '^src/(model|signals|verdict)/' },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?(crypto|path)$' },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
};
