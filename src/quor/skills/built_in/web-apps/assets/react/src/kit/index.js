export * from "./Chart";
export * from "./csv";
export * from "./DataTable";
export * from "./Filters";
export * from "./format";
export * from "./Page";
export * from "./States";
export * from "./Stats";
