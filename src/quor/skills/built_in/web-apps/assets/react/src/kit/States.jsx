import { SearchX, TriangleAlert } from "lucide-react";
import { Component } from "react";

export function Empty({ icon: Icon = SearchX, title = "Nothing to show", children = "Try other filters." }) {
  return (
    <div role="status" className="flex flex-col items-center gap-1 px-4 py-12 text-center">
      <Icon className="mb-2 text-muted" />
      <p className="font-medium">{title}</p>
      <p className="text-sm text-muted">{children}</p>
    </div>
  );
}

export function Loading() {
  return (
    <div role="status" aria-busy="true" className="mx-auto max-w-7xl px-4 py-10 motion-safe:animate-pulse sm:px-8">
      <span className="sr-only">Loading…</span>
      <div className="mb-10 h-9 w-2/3 rounded-lg bg-rule" />
      <div className="grid grid-cols-2 gap-4 md:grid-cols-4">
        {[1, 2, 3, 4].map((key) => (
          <div key={key} className="card h-28" />
        ))}
        <div className="card col-span-full h-80" />
      </div>
    </div>
  );
}

/** Shows an error in place of a blank page. */
export class Failure extends Component {
  state = { error: null };

  static getDerivedStateFromError(error) {
    return { error };
  }

  render() {
    if (!this.state.error) return this.props.children;
    return (
      <Empty icon={TriangleAlert} title="This page could not be shown">
        {this.state.error.message}
      </Empty>
    );
  }
}
