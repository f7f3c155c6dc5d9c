import json
import re

rows = [
    {"id": i, "name": f"item{i * 7919 % 10007}", "tags": [str(i % 7), str(i % 11)]}
    for i in range(40000)
]
back = json.loads(json.dumps(rows))
print(sum(1 for r in sorted(back, key=lambda r: r["name"]) if re.search(r"7.*1", r["name"])))
