import { Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "@/ui/Button";
import { Menu } from "@/ui/Menu";

export function RowMenu({ of, children }: { of: string; children: ReactNode }) {
  return (
    <Menu
      align="end"
      trigger={
        <IconButton label={`Manage ${of}`}>
          <Ellipsis />
        </IconButton>
      }
    >
      {children}
    </Menu>
  );
}
