import createClient from "openapi-fetch";
import type { paths } from "./schema";

export const api = createClient<paths>();

/** Its message is one line for a person. A status of 0 means that no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    problem?: unknown,
  ) {
    const detail = (problem as { detail?: unknown } | null | undefined)?.detail;
    super(typeof detail === "string" ? detail : explain(status));
  }
}

function explain(status: number) {
  if (status === 0) return "Quor cannot be reached. Check that it is running, then try again.";
  if (status === 413) return "A proxy in front of Quor refused a request this large.";
  return `The server answered with error ${status}. Try again, or see its log.`;
}

export const hasStatus = (error: unknown, status: number) =>
  error instanceof ApiError && error.status === status;

/** The body of a call's answer, or an ApiError. */
export async function answer<T>(call: Promise<{ data?: T; error?: unknown; response: Response }>) {
  const { data, error, response } = await call.catch(() => {
    throw new ApiError(0);
  });
  if (!response.ok) throw new ApiError(response.status, error);
  return data as T;
}

export const inSession = (id: string) => ({ params: { path: { session_id: id } } });
export const sessionUrl = (id: string) => `/api/sessions/${encodeURIComponent(id)}`;
