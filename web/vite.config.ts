import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react(), tailwind()],
  resolve: { alias: { "@": "/src" } },
  build: {
    outDir: "../src/quor/server/static",
    emptyOutDir: true,
    target: "es2022", // lowered any further, xterm.js throws when vim asks it about a mode
    assetsInlineLimit: 0, // the CSP refuses fonts in data: URLs
    chunkSizeWarningLimit: 900,
    reportCompressedSize: false,
  },
  // The Host header is kept, because the server compares it with Origin.
  server: { proxy: { "/api/": { target: "http://127.0.0.1:8400", changeOrigin: false } } },
});
