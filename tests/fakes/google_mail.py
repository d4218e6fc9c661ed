"""Gmail, in the stand-in for Google. Its handlers are named as in the discovery document."""

import base64
import email.policy
import itertools

from tests.fakes.google_errors import find, refusal


class Gmail:
    def __init__(self, me):
        self.me = me
        self.messages, self.emails, self.drafts = {}, {}, {}  # a draft's id gives its message's
        self.labels = [{"id": name, "name": name} for name in ("INBOX", "UNREAD", "SENT", "DRAFT", "TRASH")]
        self._serial = itertools.count(1)

    def add(self, raw, labels=("INBOX", "UNREAD"), thread=None):
        key = f"{next(self._serial):016x}"
        self.emails[key] = email.message_from_bytes(raw, policy=email.policy.default)
        snippet = " ".join(self.emails[key].get_body().get_content().split())[:100]
        self.messages[key] = {"id": key, "threadId": thread or key, "labelIds": [*labels], "snippet": snippet}
        return key

    def labelled(self, label):
        return [self.emails[key] for key, each in self.messages.items() if label in each["labelIds"]]

    def _take(self, asked, fields, label):
        if not (raw := asked.media or base64.urlsafe_b64decode(fields.get("raw", ""))):
            raise refusal(400, "invalidArgument", "'raw' RFC822 payload message string is required")
        return self.messages[self.add(raw, [label], fields.get("threadId"))]

    def _whole(self, key, asked):
        parts = list(self.emails[key].walk())

        def payload(part):
            headers = [{"name": name, "value": str(value)} for name, value in part.items()]
            facts = {
                "mimeType": part.get_content_type(),
                "filename": part.get_filename(""),
                "headers": headers,
            }
            if asked.given.get("format") == "metadata":
                return facts
            if part.is_multipart():
                return facts | {"body": {"size": 0}, "parts": list(map(payload, part.iter_parts()))}
            return facts | {
                "body": {"attachmentId": str(parts.index(part))} if facts["filename"] else _body(part)
            }

        return self.messages[key] | {"payload": payload(parts[0])}

    def _found(self, asked):
        def fits(key, term):
            match term.split(":", 1):
                case ["is" | "in" | "label", label]:
                    return label.upper() in self.messages[key]["labelIds"]
                case ["from" | "to" | "subject" as header, value]:
                    return value in self.emails[key].get(header, "").lower()
            return term in f"{self.emails[key]['subject']} {self.messages[key]['snippet']}".lower()

        terms = asked.given.get("q", "").lower().split()
        kept = [key for key, each in reversed(self.messages.items()) if "TRASH" not in each["labelIds"]]
        return [self.messages[key] for key in kept if all(fits(key, term) for term in terms)]

    def _thread(self, asked):
        threads = {}
        for each in self.messages.values():
            threads.setdefault(each["threadId"], []).append(each)
        return find(threads, asked.given["id"])

    def users_getProfile(self, asked):
        return {"emailAddress": self.me, "messagesTotal": len(self.messages)}

    def users_messages_list(self, asked):
        return _listed(
            asked, "messages", [{"id": m["id"], "threadId": m["threadId"]} for m in self._found(asked)]
        )

    def users_messages_get(self, asked):
        return self._whole(find(self.messages, asked.given["id"])["id"], asked)

    def users_messages_attachments_get(self, asked):
        return _body(list(find(self.emails, asked.given["messageId"]).walk())[int(asked.given["id"])])

    def users_messages_send(self, asked):
        return self._take(asked, asked.body, "SENT")

    def users_threads_list(self, asked):
        threads = {each["threadId"]: each["snippet"] for each in self._found(asked)}
        return _listed(asked, "threads", [{"id": key, "snippet": text} for key, text in threads.items()])

    def users_threads_get(self, asked):
        return {
            "id": asked.given["id"],
            "messages": [self._whole(m["id"], asked) for m in self._thread(asked)],
        }

    def users_threads_modify(self, asked):
        for each in self._thread(asked):
            kept = [label for label in each["labelIds"] if label not in asked.body.get("removeLabelIds", ())]
            each["labelIds"] = kept + asked.body.get("addLabelIds", [])
        return {"id": asked.given["id"], "messages": self._thread(asked)}

    def users_threads_trash(self, asked):
        asked.body = {"addLabelIds": ["TRASH"]}
        return self.users_threads_modify(asked)

    def users_labels_list(self, asked):
        return {"labels": self.labels}

    def users_labels_create(self, asked):
        self.labels.append({"id": f"Label_{next(self._serial)}", **asked.body})
        return self.labels[-1]

    def users_drafts_list(self, asked):
        found = [each["id"] for each in self._found(asked)]
        rows = [{"id": key, "message": {"id": held}} for key, held in self.drafts.items() if held in found]
        return _listed(asked, "drafts", rows)

    def users_drafts_get(self, asked):
        return {"id": asked.given["id"], "message": self._whole(find(self.drafts, asked.given["id"]), asked)}

    def users_drafts_create(self, asked):
        message = self._take(asked, asked.body.get("message", {}), "DRAFT")
        self.drafts[key := asked.given.get("id", f"r-{message['id']}")] = message["id"]
        return {"id": key, "message": message}

    def users_drafts_update(self, asked):
        self.users_drafts_delete(asked)
        return self.users_drafts_create(asked)

    def users_drafts_delete(self, asked):
        del self.messages[find(self.drafts, asked.given["id"])], self.drafts[asked.given["id"]]

    def users_drafts_send(self, asked):
        message = self.messages[find(self.drafts, asked.body.get("id"))]
        del self.drafts[asked.body["id"]]
        message["labelIds"] = ["SENT"]
        return message


def _body(part):
    content = part.get_payload(decode=True)
    return {"size": len(content), "data": base64.urlsafe_b64encode(content).decode()}


def _listed(asked, name, rows):
    return (asked.page(name, rows) if rows else {}) | {"resultSizeEstimate": len(rows)}
