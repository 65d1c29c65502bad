def xray(*pieces):
    """Each piece is a token's text, or (what it got, what the model wanted)."""
    tokens = []
    for piece in pieces:
        got, wanted = piece if isinstance(piece, tuple) else (piece, None)
        top = [{"text": wanted, "p": 0.99, "masked": True, "chosen": False}] if wanted else []
        top.append({"text": got, "p": 0.01 if wanted else 1.0, "masked": False, "chosen": True})
        tokens.append({"text": got, "forced": bool(wanted), "removed": 0.99 if wanted else 0.0, "top": top})
    return {"tokens": tokens, "unavailable": None}


GARAGE_XRAY = xray(
    *('<tool_call>\n{"name": "set_thermostat", "arguments":', (' {"', ' "{'), "room", '":', ' "', ("office", "gar")),
    *('",', ' "', "degrees", '":', " ", ("20", "35"), "}}\n</tool_call>"),
)
