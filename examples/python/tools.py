import json


def lookup_tool(name: str, description: str, parameter: str) -> dict:
    return {
        "type": "function",
        "name": name,
        "description": description,
        "parameters": {
            "type": "object",
            "properties": {parameter: {"type": "string"}},
            "required": [parameter],
            "additionalProperties": False,
        },
    }


TOOLS = [
    lookup_tool("get_alert", "Gives what an alert measured, and since when. Ids look like AL-204.", "alert_id"),
    lookup_tool("get_deploy", "Gives the service, age and release notes of a deploy. Ids look like D-881.", "deploy_id"),
    lookup_tool("get_runbook", "Gives the steps of a runbook. Ids look like RB-12.", "runbook_id"),
]

RECORDS = {
    "AL-204": "7 bookings in 100 have failed for 12 minutes. The last deploy was D-881.",
    "D-881": "Booking, 15 minutes ago: a smaller connection pool. No migration.",
    "RB-12": "Announce the rollback, start it from the deploy page, then watch the error rate for 15 minutes.",
}


def run_tool(name: str, arguments: str) -> str:
    record_id = next(iter(json.loads(arguments).values()), "")
    return RECORDS.get(record_id, f"{name} found nothing.")
