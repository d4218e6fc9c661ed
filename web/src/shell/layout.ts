import { create } from "zustand";
import { useWiderThan } from "@/ui/browser";

const useSidebarState = create(() => ({ docked: true, drawer: false }));

export const closeDrawer = () => useSidebarState.setState({ drawer: false });

/** The sidebar is docked on a wide screen, and a drawer on a narrow one. */
export function useSidebar() {
  const wide = useWiderThan(768);
  const open = useSidebarState((state) => (wide ? state.docked : state.drawer));
  const setOpen = (open: boolean) => useSidebarState.setState(wide ? { docked: open } : { drawer: open });
  return { wide, open, setOpen };
}
