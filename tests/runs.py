"""Small runs of a shop's agent."""

import json


def step(tool, arguments, result):
    call = {"id": "c1", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    output = result if isinstance(result, str) else json.dumps(result)
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": output},
    ]


def a_return(order="7731904", name="Odile", ending=None):
    found = {"first_name": name, "items": [{"sku": "KT2041"}], "paid_with": "voucher"}
    refused = step("refund", {"sku": "KT2041", "to": "card"}, f"Error: order {order} was not paid by card")
    return [
        {"role": "system", "content": "You work in a shop."},
        {
            "role": "user",
            "content": f"Hi! I'd like to return the kettle that {name} bought in order {order}.",
        },
        *step("search_faq", {"topic": "kettles"}, []),
        *step("get_order", {"order_id": order}, found),
        *(ending or [*refused, *refused, *step("refund", {"sku": "KT2041", "to": "voucher"}, {"ok": True})]),
    ]
