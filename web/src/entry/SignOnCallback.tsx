import { useEffect, useRef, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { cache } from "@/api/cache";
import { Spinner } from "@/ui/States";
import { enter } from "./account";
import { DeadEnd } from "./DeadEnd";
import { arrive, departedFrom, TRIAL } from "./signOn";

export default function SignOnCallback() {
  const [problem, setProblem] = useState<Error>();
  const taken = useRef(false); // a code works once, and an effect may run twice
  useEffect(() => {
    if (taken.current) return;
    taken.current = true;
    const query = new URLSearchParams(location.search);
    navigate(query.size ? location.pathname : "/", { replace: true });
    if (!query.size) return;
    arrive(query).then(({ user, return_to, trial }) => {
      if (trial) {
        cache.setQueryData(TRIAL, trial);
        navigate(return_to, { replace: true });
      } else enter(user, return_to);
    }, setProblem);
  }, []);
  const from = departedFrom();
  if (problem)
    return (
      <DeadEnd title="The sign-in failed" error={problem} back={from && from !== "/join" ? from : "/"} />
    );
  return (
    <main className="flex h-dvh">
      <p role="status" className="m-auto flex items-center gap-2 text-muted">
        <Spinner /> Signing in
      </p>
    </main>
  );
}
