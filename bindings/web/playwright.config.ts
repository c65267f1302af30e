import { execFileSync } from "node:child_process";

import { defineConfig } from "@playwright/test";

const PORT = 4189;
const chromium = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();

export default defineConfig({
  testDir: "tests",
  reporter: "list",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: { baseURL: `http://127.0.0.1:${PORT}`, launchOptions: { executablePath: chromium } },
  projects: [
    { name: "page", testMatch: "*.spec.ts" },
    { name: "bench", testMatch: "*.bench.ts", timeout: 0 },
  ],
  webServer: { command: `npx vite preview --host 127.0.0.1 --port ${PORT} --strictPort`, port: PORT },
});
