import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";

const id = createHash("sha256").update(process.cwd()).digest("hex").slice(0, 12);

export default {
  base: "./",
  plugins: [react(), tailwind()],
  // Outside the app's folder. Plugins leave files alone only if node_modules is in their path.
  cacheDir: join(homedir(), ".cache", "vite", id, "node_modules", ".vite"),
  build: {
    assetsInlineLimit: 0, // a strict content security policy refuses to fetch data: addresses
    chunkSizeWarningLimit: 1500,
  },
};
