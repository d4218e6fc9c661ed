import { ChartColumn } from "lucide-react";
import { useState } from "react";
import { useUser } from "@/entry/account";
import { counted, formatCount } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Empty, Notice } from "@/ui/States";
import { Chart, Swatch } from "./Chart";
import { describeCost, type Metric, type Report, tokensOf } from "./figures";
import { Table } from "./Table";

export function Overview({ report }: { report: Report }) {
  const { role } = useUser();
  const [wanted, setMetric] = useState<Metric>("cost");
  const { total, models } = report;
  if (!total.requests)
    return (
      <div className="rounded-lg border">
        <Empty icon={ChartColumn} title="No model was used in this period" />
      </div>
    );
  const metric = total.cost ? wanted : "tokens";
  const unpriced = models.filter((each) => each.unpriced_requests).map(({ model }) => model);
  const headline = {
    Cost: describeCost(total),
    Tokens: formatCount(tokensOf(total)),
    Requests: total.requests.toLocaleString("en"),
  };
  return (
    <>
      <div className="flex flex-col gap-6 rounded-lg border p-4">
        <div className="flex flex-wrap items-start justify-between gap-3">
          <dl className="flex flex-wrap gap-x-8 gap-y-2">
            {Object.entries(headline).map(([name, figure]) => (
              <div key={name}>
                <dt className="text-xs font-medium text-muted">{name}</dt>
                <dd className="text-lg font-semibold tracking-tight tabular-nums">{figure}</dd>
              </div>
            ))}
          </dl>
          {!!total.cost && (
            <fieldset aria-label="Chart" className="flex gap-1">
              {(["cost", "tokens"] as const).map((each) => (
                <Button
                  key={each}
                  look="quiet"
                  aria-pressed={each === metric}
                  onClick={() => setMetric(each)}
                >
                  {each === "cost" ? "Cost" : "Tokens"}
                </Button>
              ))}
            </fieldset>
          )}
        </div>
        <Chart key={report.first_day} report={report} metric={metric} />
      </div>
      {unpriced.length > 0 && (
        <Notice>
          No price was known for {counted(total.unpriced_requests, "request")} to {unpriced.join(", ")}. Their
          tokens are counted, and their cost is not, here or against a budget in dollars.{" "}
          {role === "admin" ? "You" : "An admin"} can give a model its price under Models, for requests from
          then on.
        </Notice>
      )}
      <Table
        of="Model"
        rows={models}
        name={({ model }, place) => (
          <span className="flex items-center gap-2">
            <Swatch place={place} /> {model}
          </span>
        )}
      />
    </>
  );
}
