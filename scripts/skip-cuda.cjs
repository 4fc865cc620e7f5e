// On Linux x64, onnxruntime-node's install script downloads CUDA libraries from outside npm, and fails where it cannot.
// It skips that if the files exist, and no setting of ours reaches it when Dubia is a dependency. So they are made
// empty here. Running its script with ONNXRUNTIME_NODE_INSTALL=true downloads the real ones over them.
const { closeSync, openSync } = require('node:fs');
const { dirname, join } = require('node:path');

const platform = `${process.platform}/${process.arch}`;
let root;
try {
  root = dirname(require.resolve('onnxruntime-node/package.json'));
} catch {
  // Nothing is installed yet, as when another package manager runs this first.
  process.exit();
}
const { requirements, manifests } = require(join(root, 'script/install-metadata.js'));
for (const name of requirements[platform] ?? []) {
  for (const file of Object.keys(manifests[`${platform}:${name}`]))
    closeSync(openSync(join(root, 'bin/napi-v6', platform, file), 'a'));
}
