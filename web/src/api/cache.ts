import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { toast } from "sonner";
import { ApiError, hasStatus } from "./client";

declare module "@tanstack/react-query" {
  interface Register {
    /** `inline` says that a form shows the error itself. Any other failure becomes a toast. */
    mutationMeta: { inline?: boolean };
  }
}

/** A login that has ended brings back the login page. A refusal may mean that Sandbox was turned off. */
export function noticeLogout(error: unknown) {
  if (hasStatus(error, 401)) cache.setQueryData(["me"], null);
  if (hasStatus(error, 403)) cache.invalidateQueries({ queryKey: ["me"] }, { cancelRefetch: false });
}

export const cache: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeLogout }),
  mutationCache: new MutationCache({
    onError(error, _variables, _context, mutation) {
      noticeLogout(error);
      if (!mutation.meta?.inline) toast.error(error.message);
    },
  }),
  defaultOptions: {
    // The server is often on this very machine, so being offline says nothing about reaching it.
    queries: {
      networkMode: "always",
      retry: (count, error) => count < 2 && !(error instanceof ApiError && error.status >= 400),
    },
    mutations: { networkMode: "always" },
  },
});

export const refresh = (...queryKey: unknown[]) => cache.invalidateQueries({ queryKey });
