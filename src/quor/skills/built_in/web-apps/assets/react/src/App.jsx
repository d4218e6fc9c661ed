// A tour of the kit, on invented figures. Replace this file, and delete data/sample.csv.
import { useState } from "react";
import sample from "./data/sample.csv?url";
import { Card, Chart, DataTable, Filters, Page, Ranking, Row, Search, Segments, Select, Stat, Stats } from "./kit";
import { groups, money, month, sum, unique, useCsv, whole } from "./kit";

const dollars = money("USD");
const MEASURES = { revenue: { label: "Revenue", format: dollars }, orders: { label: "Orders", format: whole } };

export default function App() {
  const all = useCsv(sample);
  const [region, setRegion] = useState("All");
  const [measure, setMeasure] = useState("revenue");
  const [search, setSearch] = useState("");

  const { label, format } = MEASURES[measure];
  const rows = all.filter((row) => region === "All" || row.region === region);
  const totals = (key) => groups(rows, key).map(([name, group]) => ({ name, total: sum(group, measure) }));
  const months = totals("month");
  const [before, latest] = months.slice(-2);
  const found = rows.filter((row) => `${row.region} ${month(row.month)}`.toLowerCase().includes(search.toLowerCase()));

  return (
    <Page topic="Sample data" title="The title states the finding" summary="One or two sentences say why it matters." source="invented figures.">
      <Filters>
        <Segments
          label="Measure"
          value={measure}
          onChange={setMeasure}
          options={Object.entries(MEASURES).map(([value, { label }]) => ({ value, label }))}
        />
        <Select label="Region" value={region} onChange={setRegion} options={["All", ...unique(all, "region")]} />
      </Filters>
      <Stats>
        <Stat label="Revenue" value={dollars(sum(rows, "revenue"))} note="in the year" />
        <Stat label="Orders" value={whole(sum(rows, "orders"))} note="in the year" />
        <Stat label="Average order" value={dollars(sum(rows, "revenue") / sum(rows, "orders"))} note="revenue ÷ orders" />
        <Stat
          label={`${label}, ${month(latest.name)}`}
          value={format(latest.total)}
          change={latest.total / before.total - 1}
          good="up"
          note={`on ${month(before.name)}`}
        />
      </Stats>
      <Row>
        <Card title={`${label} by month`} note={`Region: ${region}`}>
          <Chart label={`${label} by month`} type="area" data={months} x="name" series={[{ key: "total", label }]} format={format} formatX={month} height={200} />
        </Card>
        <Card title={`${label} by region`} note="Whole year">
          <Ranking data={totals("region")} name="name" value="total" format={format} />
        </Card>
      </Row>
      <Card title="Every row" action={<Search value={search} onChange={setSearch} placeholder="Region or month" />}>
        <DataTable
          label="Every row"
          rows={found}
          pageSize={8}
          columns={[
            { key: "month", label: "Month", format: month },
            { key: "region", label: "Region" },
            { key: "orders", label: "Orders" },
            { key: "revenue", label: "Revenue", format: dollars },
          ]}
        />
      </Card>
    </Page>
  );
}
