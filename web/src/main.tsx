import { QueryClientProvider } from "@tanstack/react-query";
import { Tooltip } from "radix-ui";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Toaster } from "sonner";
import { App } from "./App";
import { cache } from "./api/cache";
import { Boundary } from "./ui/Boundary";
import "./styles/index.css";

const TOAST = {
  unstyled: true,
  className:
    "flex w-full items-center gap-2.5 rounded-lg border bg-raised p-3 font-sans text-sm shadow-float",
  classNames: {
    content: "min-w-0 flex-1 wrap-anywhere",
    description: "text-muted!",
    error: "[&_svg]:text-bad",
    actionButton: "rounded-md border border-edge px-2 py-1 font-medium hover:bg-hover",
  },
};

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={cache}>
      <Tooltip.Provider delayDuration={500} disableHoverableContent>
        <Boundary>
          <App />
        </Boundary>
        <Toaster position="top-center" duration={7000} toastOptions={TOAST} />
      </Tooltip.Provider>
    </QueryClientProvider>
  </StrictMode>,
);
