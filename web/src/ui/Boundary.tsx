import { Component, type ReactNode } from "react";
import { Failed } from "./States";

/** Keeps a fault in one part from blanking the page. A reload also mends a page older than its server. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    const { error } = this.state;
    return error ? <Failed error={error} retry={() => location.reload()} /> : this.props.children;
  }
}
