import { useMutation, useQuery } from "@tanstack/react-query";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";

const PROVIDERS: Record<string, string> = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  google: "Google",
  openrouter: "OpenRouter",
  azure: "Azure OpenAI",
  compatible: "OpenAI-compatible server",
  ollama: "Ollama",
  embedded: "Embedded",
} satisfies Record<Schemas["ModelForm"]["provider"], string>;

export const providerName = (provider: string) => PROVIDERS[provider] ?? provider;

/** The embedded model is picked to suit the machine, and has no name until then. */
export const modelName = ({ provider, name }: Schemas["Offer"]) =>
  provider === "embedded" && name === "auto" ? "Embedded model" : name;

export const useModels = () =>
  useQuery({ queryKey: ["models"], queryFn: () => answer(api.GET("/api/models")), staleTime: 30_000 });

export const useModelSetup = () =>
  useQuery({ queryKey: ["models", "setup"], queryFn: () => answer(api.GET("/api/admin/models")) });

export const useSaveModel = () =>
  useMutation({
    mutationFn: (body: Schemas["NewModel"]) => answer(api.POST("/api/admin/models", { body })),
    meta: { inline: true },
    onSuccess: () => refresh("models"),
  });
