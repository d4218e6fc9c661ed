import { useMutation, useQuery } from "@tanstack/react-query";
import { Users } from "lucide-react";
import { useEffect, useState } from "react";
import { useLocation } from "wouter";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { useUser } from "@/entry/account";
import { Section } from "@/settings/Section";
import { MissingPage, Page } from "@/shell/Page";
import { Button } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Loaded } from "@/ui/States";
import {
  chooseSpace,
  inSeat,
  inSpace,
  MEMBER_ROUTE,
  PERSONAL,
  SPACE_ROUTE,
  type Space,
  spacesQuery,
} from "./queries";
import { SpaceMembers } from "./SpaceMembers";
import { SpaceSettings } from "./SpaceSettings";

export default function SpacePage({ id }: { id: string }) {
  const spaces = useQuery(spacesQuery);
  const space = spaces.data?.find((each) => each.id === id);
  const found = !!space;
  useEffect(() => void (found && chooseSpace(id)), [id, found]);
  if (spaces.data && !space) return <MissingPage icon={Users} title="There is no such space" />;
  return (
    <Page title={space?.name ?? "Space"}>
      <Loaded query={spaces}>
        {() =>
          space && (
            <div className="flex flex-col gap-10">
              {id !== PERSONAL && <SpaceMembers space={space} />}
              <SpaceSettings space={space} />
              {id !== PERSONAL && <Parting space={space} />}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Parting({ space }: { space: Space }) {
  const me = useUser().id;
  const [, navigate] = useLocation();
  const [asked, setAsked] = useState<"Leave" | "Delete">();
  const close = () => setAsked(undefined);
  const part = useMutation({
    mutationFn: () =>
      answer(
        asked === "Delete"
          ? api.DELETE(SPACE_ROUTE, inSpace(space.id))
          : api.DELETE(MEMBER_ROUTE, inSeat(space.id, me)),
      ),
    onSuccess() {
      chooseSpace(PERSONAL);
      navigate("/", { replace: true });
      refresh("spaces");
    },
    onError: close,
  });
  const owner = space.role === "owner";
  return (
    <Section
      title={owner ? "Leave or delete" : "Leave"}
      lead="If you leave, the sessions that you started stay here for the others."
    >
      <div className="flex gap-2">
        <Button onClick={() => setAsked("Leave")}>Leave this space</Button>
        {owner && (
          <Button className="text-bad" onClick={() => setAsked("Delete")}>
            Delete this space
          </Button>
        )}
      </div>
      {asked && (
        <Confirm
          title={`${asked} ${space.name}?`}
          action={asked}
          busy={part.isPending}
          onConfirm={part.mutate}
          onClose={close}
        >
          {asked === "Delete"
            ? "All its sessions and their files will be gone for good, for every member."
            : "Your turns and terminals there end, and you will not see its sessions until an owner adds you again."}
        </Confirm>
      )}
    </Section>
  );
}
