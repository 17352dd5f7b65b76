import { readdirSync } from "node:fs";
import { defineConfig } from "vite";

// The server forbids caching, so the names need no hashes, and a rebuild changes files in place.
export default defineConfig({
  base: "./",
  build: {
    outDir: "../dist",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: "assets/licenses.txt" },
    rolldownOptions: {
      input: readdirSync(".").filter((name) => name.endsWith(".html")),
      output: {
        entryFileNames: "assets/[name].js",
        chunkFileNames: "assets/shared-[name].js",
        assetFileNames: "assets/[name][extname]",
      },
    },
  },
});
