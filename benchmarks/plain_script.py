"""The peer in `nights.py`: what someone would write from the SDK's docs. Majority vote, and one call for each write.

python benchmarks/plain_script.py PROJECT_ID
"""

import os
import sys
from collections import Counter
from typing import Any

from label_studio_sdk import LabelStudio

THRESHOLD = 0.8


def main(project_id: int) -> None:
    client: Any = LabelStudio(base_url=os.environ["LABEL_STUDIO_URL"], api_key=os.environ["LABEL_STUDIO_API_KEY"])
    reopened = 0
    for task in list(client.tasks.list(project=project_id)):
        results = [dict(annotation)["result"][0] for annotation in task.annotations]
        label, count = Counter(result["value"]["choices"][0] for result in results).most_common(1)[0]
        result = {**results[0], "value": {"choices": [label]}}
        client.predictions.create(task=task.id, result=[result], score=count / len(results), model_version="majority")
        if count / len(results) < THRESHOLD:
            client.tasks.update(task.id, overlap=len(results) + 1, is_labeled=False)
            reopened += 1
    print(f'{{"reopened": {reopened}}}')


if __name__ == "__main__":
    main(int(sys.argv[1]))
