import { defineConfig } from "vite";

// mdBook takes one plain script, and not a module.
export default defineConfig({
  build: {
    outDir: "generated",
    emptyOutDir: false,
    lib: { entry: "src/manual/main.ts", formats: ["iife"], name: "manual", fileName: () => "manual.js" },
  },
});
