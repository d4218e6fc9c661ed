import clsx from "clsx";
import { type KeyboardEvent, useEffect, useId, useState } from "react";
import { SearchField } from "./Form";
import { matches } from "./search";

type Option = { name: string; description: string };
type Props = { label: string; options: Option[]; onPick: (name: string) => void };

/** A list that is searched and walked from one field. */
export function Picker({ label, options, onPick }: Props) {
  const id = useId();
  const [search, setSearch] = useState("");
  const [place, setPlace] = useState(0);
  const named = (option: Option) => Number(matches(search, option.name));
  const found = options
    .filter(({ name, description }) => matches(search, `${name} ${description}`))
    .sort((first, second) => named(second) - named(first));
  const current = found[place];
  useEffect(() => {
    document.getElementById(`${id}-${place}`)?.scrollIntoView({ block: "nearest" });
  }, [id, place]);

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || !current || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (step) setPlace((place + step + found.length) % found.length);
    else onPick(current.name);
  }

  return (
    <>
      <SearchField
        label={label}
        role="combobox"
        aria-expanded={!!current}
        aria-controls={id}
        aria-activedescendant={current && `${id}-${place}`}
        autoFocus
        value={search}
        onKeyDown={onKeyDown}
        onSearch={(text) => {
          setSearch(text);
          setPlace(0);
        }}
      />
      <div
        id={id}
        role="listbox"
        aria-label={label}
        className="-mx-2 mt-2 max-h-80 overflow-y-auto empty:hidden"
      >
        {found.map(({ name, description }, index) => (
          <button
            key={name}
            id={`${id}-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === place}
            onPointerMove={() => setPlace(index)}
            onClick={() => onPick(name)}
            className={clsx(
              "block w-full rounded-md px-2 py-1.5 text-left",
              index === place && "bg-selected",
            )}
          >
            <span className="block truncate font-medium">{name}</span>
            <span className="block truncate text-xs text-faint">{description}</span>
          </button>
        ))}
      </div>
      {!found.length && (
        <p role="status" className="py-6 text-center wrap-anywhere text-muted">
          {search ? `Nothing matches “${search}”.` : "There is nothing more to pick."}
        </p>
      )}
    </>
  );
}
