"""The scripted model in the dialects of Anthropic, OpenAI's Responses API, Google and Ollama."""

import json

from tests.fakes.model import ScriptedModel, pieces


class ScriptedAnthropic(ScriptedModel):
    name = "claude-sonnet-5-5"

    def content(self, step):
        read, cached, _ = step.usage
        usage = {"input_tokens": read - cached, "cache_read_input_tokens": cached, "output_tokens": 1}
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": self.name, "content": []}
        yield {"type": "message_start", "message": {**message, "usage": usage}}
        blocks = []
        if step.thinking:
            deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(step.thinking)]
            deltas.append({"type": "signature_delta", "signature": "signed"})
            blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
        if step.text:
            deltas = [{"type": "text_delta", "text": piece} for piece in pieces(step.text)]
            blocks.append(({"type": "text", "text": ""}, deltas))
        for each in step.calls:
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(each.arguments)]
            blocks.append(
                (
                    {"type": "tool_use", "id": f"toolu_{next(self._ids)}", "name": each.name, "input": {}},
                    deltas,
                )
            )
        for index, (block, deltas) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}

    def finish(self, step):
        reason = "max_tokens" if step.ending == "cut" else "tool_use" if step.calls else "end_turn"
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": reason},
            "usage": {"output_tokens": step.usage[2]},
        }
        yield {"type": "message_stop"}


class ScriptedResponses(ScriptedModel):
    name = "gpt-6.1-terra"

    def content(self, step):
        yield self._response("created", status="in_progress")
        if step.thinking:
            item = {"type": "reasoning", "id": "rs_1", "summary": []}
            place = {"item_id": "rs_1", "output_index": 0, "summary_index": 0}
            yield {"type": "response.output_item.added", "output_index": 0, "item": item}
            yield {
                "type": "response.reasoning_summary_part.added",
                **place,
                "part": {"type": "summary_text", "text": ""},
            }
            for piece in pieces(step.thinking):
                yield {"type": "response.reasoning_summary_text.delta", **place, "delta": piece}
            yield {
                "type": "response.output_item.done",
                "output_index": 0,
                "item": {**item, "encrypted_content": "signed"},
            }
        for piece in pieces(step.text):
            place = {"item_id": "msg_1", "output_index": 1, "content_index": 0}
            yield {"type": "response.output_text.delta", **place, "delta": piece, "logprobs": []}
        for index, each in enumerate(step.calls, 2):
            number = next(self._ids)
            item = {
                "type": "function_call",
                "id": f"fc_{number}",
                "call_id": f"call_{number}",
                "name": each.name,
            }
            yield {
                "type": "response.output_item.added",
                "output_index": index,
                "item": {**item, "arguments": ""},
            }
            for piece in pieces(each.arguments):
                place = {"item_id": item["id"], "output_index": index}
                yield {"type": "response.function_call_arguments.delta", **place, "delta": piece}

    def finish(self, step):
        read, cached, written = step.usage
        usage = {
            "input_tokens": read,
            "input_tokens_details": {"cached_tokens": cached},
            "output_tokens": written,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": read + written,
        }
        if step.ending == "cut":
            details = {"reason": "max_output_tokens"}
            yield self._response("incomplete", status="incomplete", incomplete_details=details, usage=usage)
        else:
            yield self._response("completed", status="completed", usage=usage)

    def _response(self, event, **fields):
        response = {"id": "resp_1", "object": "response", "created_at": 1, "model": self.name, "output": []}
        return {"type": f"response.{event}", "response": {**response, **fields}}


class ScriptedGoogle(ScriptedModel):
    name = "gemini-3.8-flash"

    def content(self, step):
        for piece in pieces(step.thinking or ""):
            yield self._candidate({"text": piece, "thought": True})
        for piece in pieces(step.text):
            yield self._candidate({"text": piece})
        for each in step.calls:
            function = {"name": each.name, "args": json.loads(each.arguments)}
            yield self._candidate({"functionCall": function, "thoughtSignature": "c2lnbmVk"})

    def finish(self, step):
        read, cached, written = step.usage
        usage = {"promptTokenCount": read, "cachedContentTokenCount": cached, "candidatesTokenCount": written}
        reason = "MAX_TOKENS" if step.ending == "cut" else "STOP"
        yield {**self._candidate({"text": ""}, finishReason=reason), "usageMetadata": usage}

    def _candidate(self, part, **fields):
        candidate = {"content": {"role": "model", "parts": [part]}, **fields}
        return {"candidates": [candidate], "modelVersion": self.name, "responseId": "r1"}


class ScriptedOllama(ScriptedModel):
    def __init__(self, models, *, parameters=4 * 10**9, window=4096):
        """`models` maps each name to its capabilities."""
        super().__init__()
        size = {"general.parameter_count": parameters}
        self.pages = {
            "/api/tags": {"models": [{"name": name} for name in models]},
            "/api/ps": {"models": [{"name": name, "context_length": window} for name in models]},
            "/api/generate": {"done": True},
            "/api/show": lambda body: (
                {"capabilities": models[body["model"]], "model_info": size}
                if body["model"] in models
                else None
            ),
        }
