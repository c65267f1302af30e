import { defineConfig } from "vite";

export default defineConfig({
  // With relative paths, `dist` can be copied into any folder of any web server.
  base: "./",
  worker: { format: "es" },
  build: { target: "es2022", chunkSizeWarningLimit: 700 },
  server: { fs: { allow: ["../.."] } },
});
