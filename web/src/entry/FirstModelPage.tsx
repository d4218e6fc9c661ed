import { Link, Redirect } from "wouter";
import { DetectedModels } from "@/models/DetectedModels";
import { ModelForm } from "@/models/ModelForm";
import { useModelSetup, useModels } from "@/models/queries";
import { Loaded } from "@/ui/States";
import { EntryFrame } from "./EntryFrame";

export function FirstModelPage() {
  const models = useModels();
  const setup = useModelSetup();
  if (models.isPending) return null;
  if (models.data?.length) return <Redirect to="/" replace />;
  return (
    <EntryFrame
      title="Choose a model"
      lead="Keys are stored encrypted on this server, and never enter a sandbox."
      footer={
        <Link href="/" className="underline underline-offset-2">
          Do this later
        </Link>
      }
    >
      <Loaded query={setup}>
        {({ offers, providers }) => (
          <div className="flex flex-col gap-6">
            <ModelForm providers={providers} />
            <DetectedModels offers={offers} />
          </div>
        )}
      </Loaded>
    </EntryFrame>
  );
}
