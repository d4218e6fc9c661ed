import type { Schemas } from "@/api/types";
import { Field } from "@/ui/Form";

type Property = {
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  minimum?: number;
  maximum?: number;
  maxLength?: number;
};

/** The server describes each kind's options in JSON Schema: texts, whole numbers, switches and lists of texts. */
function fieldsOf({ options }: Schemas["SourceKind"]) {
  const { properties = {}, required = [] } = options as {
    properties?: Record<string, Property>;
    required?: string[];
  };
  return Object.entries(properties).map(([key, property]) => ({
    ...property,
    key,
    name: `options.${key}`,
    label: property.title ?? key,
    required: required.includes(key),
  }));
}

/** A field that is left empty takes the server's default. */
export function optionsIn(data: FormData, kind: Schemas["SourceKind"]) {
  const options: Record<string, unknown> = {};
  for (const { key, name, type } of fieldsOf(kind)) {
    const text = String(data.get(name) ?? "").trim();
    if (type === "boolean") options[key] = data.has(name);
    else if (text && type === "array") options[key] = text.split(/[\s,]+/).filter(Boolean);
    else if (text) options[key] = type === "integer" ? Number(text) : text;
  }
  return options;
}

/** The server's refusal starts with an option's key, which the form does not show. */
export function labelled(error: Error, kind: Schemas["SourceKind"]) {
  const [start = "", key] = /^(\w+)(\.\d+)?(?=: )/.exec(error.message) ?? [];
  const field = fieldsOf(kind).find((each) => each.key === key);
  return field ? new Error(field.label + error.message.slice(start.length)) : error;
}

/** A part of a form, which `optionsIn` reads. */
export function Options({ kind }: { kind: Schemas["SourceKind"] }) {
  return fieldsOf(kind).map(({ name, label, type, description = "", required, ...property }, index) =>
    type === "boolean" ? (
      <label key={name} className="flex cursor-pointer gap-2">
        <input
          type="checkbox"
          name={name}
          defaultChecked={!!property.default}
          className="mt-0.5 size-4 shrink-0 accent-fill"
        />
        {description || label}
      </label>
    ) : (
      <Field
        key={name}
        label={label}
        name={name}
        type={type === "integer" ? "number" : "text"}
        hint={type === "array" ? `${description} Put commas between them.` : description}
        defaultValue={String(property.default ?? "")}
        min={property.minimum}
        max={property.maximum}
        maxLength={property.maxLength}
        required={required}
        autoFocus={!index}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
      />
    ),
  );
}
