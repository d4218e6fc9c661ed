import { useCallback, useState } from "react";
import { navigate, useSearch } from "wouter/use-browser-location";

/** What Output shows. It lives in the address, so that it survives a reload and Back works. */
export type Place = {
  output: string;
  folder?: string;
  file?: string;
  at?: string;
  app?: string;
  show?: string;
};
export type Output = ReturnType<typeof useOutputPlace>;

function read(search: string): Place | null {
  const { output, folder, file, at, app, show } = Object.fromEntries(new URLSearchParams(search));
  return output || file ? { output: output ?? "artifacts", folder, file, at, app, show } : null;
}

export const currentPlace = () => read(location.search);

function go(place: Place | null) {
  const query = new URLSearchParams(Object.entries(place ?? {}).filter(([, value]) => value));
  navigate(location.pathname + (place ? `?${query}` : ""));
}

export function useOutputPlace() {
  const place = read(useSearch());
  const [wide, setWide] = useState(false);
  const openFile = useCallback((file: string, at?: string) => {
    const from = currentPlace();
    go({ ...from, output: from && from.output !== "preview" ? from.output : "artifacts", file, at });
  }, []);
  const toggle = () => {
    go(place ? null : { output: "artifacts" });
    if (place) requestAnimationFrame(() => document.getElementById("output-button")?.focus());
  };
  return { place, go, toggle, openFile, wide, setWide };
}
