import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Loaded } from "@/ui/States";
import { SignOnButton } from "./SignOnButton";
import { waysInQuery } from "./signOn";

type Props = { returnTo: string; children: (look: "primary" | "plain") => ReactNode };

/** Single sign-on, the form for a password, or both: whichever this server takes. */
export function Ways({ returnTo, children }: Props) {
  return (
    <Loaded query={useQuery(waysInQuery)}>
      {({ password, single_sign_on: name }) => (
        <>
          {name !== null && <SignOnButton name={name} returnTo={returnTo} />}
          {name !== null && password && (
            <p className="my-4 flex items-center gap-3 text-xs text-faint before:flex-1 before:border-t before:border-inherit after:flex-1 after:border-t after:border-inherit">
              or
            </p>
          )}
          {password && children(name === null ? "primary" : "plain")}
        </>
      )}
    </Loaded>
  );
}
