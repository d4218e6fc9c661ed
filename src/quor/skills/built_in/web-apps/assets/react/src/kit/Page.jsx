import { SunMoon } from "lucide-react";

export function Page({ topic, title, summary, source, children }) {
  return (
    <div className="mx-auto max-w-7xl px-4 py-6 sm:px-8 sm:py-10">
      <header className="mb-6 flex items-start justify-between gap-4">
        <div className="min-w-0 max-w-4xl">
          {topic && <p className="mb-2 text-sm font-semibold text-accent">{topic}</p>}
          <h1 className="text-2xl font-semibold tracking-tight text-balance sm:text-3xl">{title}</h1>
          {summary && <p className="mt-2 max-w-3xl text-pretty text-muted">{summary}</p>}
        </div>
        <button
          type="button"
          className="button w-9 px-0 text-muted print:hidden"
          aria-label="Switch between light and dark"
          onClick={switchTheme}
        >
          <SunMoon size={18} />
        </button>
      </header>
      <main className="flex flex-col gap-4">{children}</main>
      {source && <footer className="mt-6 max-w-4xl text-xs/5 text-muted">Source: {source}</footer>}
    </div>
  );
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const now = dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  dataset.theme = now === "dark" ? "light" : "dark";
}

/** Cards side by side, and stacked where there is no room. */
export function Row({ children }) {
  return <div className="grid gap-4 lg:auto-cols-fr lg:grid-flow-col">{children}</div>;
}

export function Card({ title, note, action, children }) {
  return (
    <section className="card">
      {title && (
        <div className="mb-4 flex flex-wrap items-start justify-between gap-3">
          <div className="min-w-0 flex-1 basis-56">
            <h2 className="font-semibold text-pretty">{title}</h2>
            {note && <p className="mt-0.5 text-sm text-muted">{note}</p>}
          </div>
          {action}
        </div>
      )}
      {children}
    </section>
  );
}
