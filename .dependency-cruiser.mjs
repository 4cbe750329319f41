// Which part may import which. ARCHITECTURE.md gives the reasons.

/** Each folder of a list imports only from those before it, types included. */
const ORDERS = {
  src: 'core system logs capture trial template source api mcp worker cli editor',
  'src/core': `base model providers apis diff cache turns lineage reminders causes analysis reruns findings session
    parts view gate whatif compare`,
  'src/source': 'syntax semantic flow frameworks prompt lint blame edit fixes',
};

const layers = Object.entries(ORDERS).flatMap(([root, order]) =>
  order.split(/\s+/).map((layer, index, all) => ({
    name: 'layers',
    from: { path: `^${root}/${layer}[/.]` },
    to: { path: `^${root}/(${all.slice(index + 1).join('|')})[/.]` },
  })),
);

const AT_RUN_TIME = { dependencyTypesNot: ['type-only'] };

export default {
  forbidden: [
    ...layers,
    { name: 'no-cycles', from: {}, to: { circular: true } },
    { name: 'source-needs-no-traffic', from: { path: '^src/source/' }, to: { path: '^src/(logs|capture|trial)/' } },
    { name: 'template-needs-only-core', from: { path: '^src/template/' }, to: { path: '^src/(?!core/|template/)' } },
    {
      name: 'templates-run-in-their-thread',
      from: { pathNot: '^src/template/(jinja/|probe/|(check|divergence|fields|jobs|renderer|thread)[.])' },
      to: { path: '^src/template/(renderer|jobs|check|divergence|jinja/(program|trace|spans))[.]', ...AT_RUN_TIME },
    },
    { name: 'core-does-no-io', from: { path: '^src/core/' }, to: { dependencyTypes: ['core'], pathNot: 'crypto$' } },
    { name: 'only-editor-has-vscode', from: { pathNot: '^src/(editor/|extension)' }, to: { path: '(^|/)vscode(/|$)' } },
    {
      name: 'host-does-no-analysis',
      from: { path: '^src/(editor/|extension)' },
      to: { path: '^src/(template|source|api|mcp|cli)/', ...AT_RUN_TIME },
    },
    { name: 'worker-only-serves', from: { path: '^src/worker/' }, to: { path: '^src/(?!worker/|api/)' } },
    { name: 'webviews-only-draw', from: { path: '^webview/' }, to: { path: '^src/(?!core/)', ...AT_RUN_TIME } },
  ].map((rule) => ({ severity: 'error', ...rule })),
  options: { tsPreCompilationDeps: true, doNotFollow: { path: 'node_modules' } },
};
