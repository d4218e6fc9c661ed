"""A scripted model for the all-hands deck. Its slides take every figure from what the tools fetched."""

import re

from tests.fakes.model import call, say

SLIDES = "python /skills/presentations/scripts/slides.py"
FACTS = """
import json, re
import pandas as pd
notes = open("work/sales-sync.md").read()
rows = re.findall(r"^(Q\\d \\d{4}) \\| ([\\d,]+) \\| ([\\d,]+)", notes, re.M)
money = pd.DataFrame(rows, columns=["Quarter", "Revenue", "Target"]).set_index("Quarter")
money = money.map(lambda text: int(text.replace(",", "")) / 1000)
now = money.iloc[-1]
def measure(name): return re.search(rf"^{name} \\| (.+) \\| (.+)", notes, re.M).groups()
deals = pd.DataFrame(each["properties"] for each in json.load(open("work/deals.json"))["results"])
deals = deals.assign(company=deals.dealname.str.partition(":")[0], value=deals.amount.astype(int) / 1000)
won = deals[(deals.dealstage == "closedwon") & deals.closedate.between("2026-04", "2026-07")]
open_deals = deals[~deals.dealstage.str.startswith("closed")]
wins = [each["text"] for each in reversed(json.load(open("work/slack.json"))["messages"]["matches"])]
SYNC = "Sales sync: Q2 2026 close"
"""
OWN = {
    "deck.yaml": "template: /library/all-hands-template.pptx\nfooter: Moonbase Cheese | Q2 2026 all-hands\n",
    "facts.py": FACTS,
    "10-title.py": 'deck.title("Our best quarter yet", "Q2 2026 all-hands", "Moonbase Cheese")',
    "20-summary.py": """from facts import *
deck.figures(f"Revenue beat its target by {now.Revenue / now.Target - 1:.0%}", [
    (f"${now.Revenue:.2f}m", "Revenue", f"Target: ${now.Target:.2f}m"),
    *((measure(name)[1], name, f"{measure(name)[0]} in Q1")
      for name in ("Customers", "Net revenue retention", "Deliveries on time")),
], takeaway="**Every measure improved on Q1.** Thank you.", source=SYNC)""",
    "30-revenue.py": """from facts import *
growth = now.Revenue / money.Revenue.iloc[0] - 1
deck.chart(f"Revenue has grown {growth:.0%} in a year", money, kind="column", unit="US dollars, millions",
    number_format="0.00", highlight="Revenue", source=SYNC,
    takeaway=["**Q2 beat its target by the widest margin.**",
              re.search("One customer.*?revenue.", notes)[0]])""",
    "80-next.py": """from facts import *
plan = re.findall(r"(July|August|September): (\\w+) (.*)", notes)
deck.steps("Three things to do in Q3", [(when, verb.capitalize(), what) for when, verb, what in plan],
    source=SYNC)""",
}
DELEGATED = {
    "40-wins.py": """from facts import *
deck.bullets("Sales, dairy and logistics all had wins", [each for each in wins if '"' not in each],
    source="Slack, #wins, April to June 2026")
words = next(each for each in wins if '"' in each).split('"')[1]
deck.quote("Customers have noticed", words, "Head chef, Crater Cafés", source="Slack, #wins")""",
    "60-customers.py": """from facts import *
deck.chart(f"We won {len(won)} customers, worth ${won.value.sum():,.0f}k",
    won.set_index("company").value.rename("Deal").sort_values(ascending=False), kind="bar",
    unit="Deal value, thousands of US dollars", source="HubSpot, deals won from April to June 2026")""",
    "70-prospects.py": """from facts import *
table = pd.DataFrame({"Prospect": open_deals.company, "For": open_deals.dealname.str.partition(": ")[2],
    "Should close": pd.to_datetime(open_deals.closedate).dt.strftime("%B"), "Value, $k": open_deals.value})
deck.table(f"${open_deals.value.sum():,.0f}k of prospects could close in Q3", table,
    formats={"Value, $k": "{:,.0f}"}, highlight=table.Prospect.iloc[0], source="HubSpot, open deals")""",
}


def write(name, content):
    return call("write_file", path=f"work/deck/{name}", content=content)


def respond(request):
    messages = request["messages"]
    step = sum(message["role"] == "assistant" for message in messages)
    if part := next((name for name in DELEGATED if name in messages[1]["content"]), None):
        return say(f"Wrote {part}.") if step else write(part, DELEGATED[part])
    if step == 0:
        wins = {"query": "in:#wins after:2026-03-31 before:2026-07-01"}
        deals = {"object_type": "deals"}
        return say(
            "",
            call("use_app", app="slack", action="search_messages", arguments=wins, save_as="work/slack.json"),
            call(
                "use_app", app="hubspot", action="search_records", arguments=deals, save_as="work/deals.json"
            ),
            call("search_knowledge", query="sales sync revenue"),
        )
    link, document = re.search(r"(/knowledge/documents/(\w+)\?passage=\d+)", str(messages[2:])).groups()
    if step == 1:
        return say(
            "",
            call("read_document", id=document, save_as="work/sales-sync.md"),
            *(write(name, content) for name, content in OWN.items()),
            *(
                call("delegate", title=name[3:-3].title(), prompt=f"Write work/deck/{name}")
                for name in DELEGATED
            ),
            call("bash", command=f"{SLIDES} build work/deck outputs/q2-all-hands.pptx"),
        )
    return say(f"The deck is `outputs/q2-all-hands.pptx`. Its figures are from [the sales sync]({link}).")
