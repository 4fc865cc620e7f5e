import { copyFileSync } from 'node:fs';
import { defineConfig } from 'vite';

const OUT = 'dist/app';

export default defineConfig({
  base: './',
  publicDir: 'static-viewer/public',
  // In a folder of its own, which static sites leave out.
  worker: {
    format: 'es',
    rolldownOptions: {
      output: {
        entryFileNames: 'local/[name].js',
        chunkFileNames: 'local/[name].js',
        assetFileNames: 'local/[name][extname]',
      },
    },
  },
  build: {
    outDir: OUT,
    license: { fileName: 'LICENSES.md' },
    rolldownOptions: {
      input: 'static-viewer/main.tsx',
      output: { entryFileNames: 'main.js', assetFileNames: '[name][extname]' },
    },
  },
  plugins: [
    {
      name: 'mirador',
      closeBundle() {
        copyFileSync('node_modules/mirador/dist/mirador.min.js', `${OUT}/mirador.min.js`);
        copyFileSync('node_modules/mirador/LICENSE', `${OUT}/mirador.LICENSE.txt`);
      },
    },
  ],
});
