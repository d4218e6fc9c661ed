import { lazy, memo, Suspense, useDeferredValue } from "react";

// The grammars are a third of all our script, and the page can show text before they come.
const Highlighted = lazy(() => import("./Highlighted"));
const LONGEST_HIGHLIGHTED = 60_000;

export const Code = memo(function Code({ text, language }: { text: string; language: string }) {
  const drawn = useDeferredValue(true, false); // the text first, and its colours when there is time
  if (!drawn || !language || text.length > LONGEST_HIGHLIGHTED) return <code>{text}</code>;
  return (
    <code>
      <Suspense fallback={text}>
        <Highlighted text={text} language={language} />
      </Suspense>
    </code>
  );
});
