import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { answer, api, hasStatus } from "@/api/client";
import { DIRECTORY_ROUTE, inDirectory } from "@/directories/queries";
import { Notice } from "@/ui/States";
import { removeTab, type Tab, updateTab } from "./tabs";

const MODEL_PROBLEMS = {
  unavailable: "This directory's model is unavailable. Open its Configure, choose another model and save.",
  "no default": "There is no default model for this directory to use. Ask your administrator to set one.",
};

/** Says what would keep a session from starting here. It also keeps the tab in step with its directory. */
export function DirectoryNotice({ tab }: { tab: Tab }) {
  const { id } = tab.place;
  const { data, error } = useQuery({
    queryKey: ["directories", id, "terminal"],
    queryFn: () => answer(api.GET(DIRECTORY_ROUTE, inDirectory(id))),
  });
  useEffect(() => {
    if (hasStatus(error, 404)) removeTab(tab);
    else if (data && data.name !== tab.place.name)
      updateTab(tab, { place: { ...tab.place, name: data.name } });
  }, [data, error, tab]);

  if (!data || data.model_status === "available") return null;
  return (
    <div className="px-2 pt-2">
      <Notice>{MODEL_PROBLEMS[data.model_status]} The terminal works without it.</Notice>
    </div>
  );
}
