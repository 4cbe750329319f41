from openai import OpenAI

from prompt import system_prompt
from tools import TOOLS, run_tool

client = OpenAI()
history = []


def answer(question: str) -> str:
    history.append({"role": "user", "content": question})

    while True:
        response = client.responses.create(
            model="gpt-5.6-terra",
            tools=TOOLS,
            instructions=system_prompt(),
            input=history,
        )
        history.extend(response.output)

        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return response.output_text

        for call in calls:
            output = run_tool(call.name, call.arguments)
            history.append({"type": "function_call_output", "call_id": call.call_id, "output": output})


QUESTIONS = [
    "I was just paged for alert AL-204. What is it?",
    "What was in deploy D-881?",
    "I want to roll it back. What does runbook RB-12 say?",
    "Done, and the errors have stopped. Thank you.",
]

if __name__ == "__main__":
    for question in QUESTIONS:
        print(f"Engineer:  {question}")
        print(f"Assistant: {answer(question)}\n")
