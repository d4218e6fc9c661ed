import type { components } from "./schema";

export type Schemas = components["schemas"];
export type Session = Schemas["Session"];
export type SessionDetail = Schemas["SessionDetail"];
export type StreamItem = Schemas["StreamItem"];
export type Delta = Schemas["Delta"];
export type StoredEvent = Exclude<StreamItem, Delta>;
export type Approval = Schemas["Approval"];
export type Task = Schemas["Task"];
export type User = Schemas["User"];
export type Offer = Schemas["Offer"];
export type Artifact = Schemas["CheckedArtifact"];
export type Finding = Schemas["Finding"];
export type FileInfo = Schemas["FileInfo"];
export type QueuedMessage = Schemas["QueuedMessage"];
