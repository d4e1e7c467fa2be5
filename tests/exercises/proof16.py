"""The project's checks pass very different designs. The solution, a search of files, is one."""

from tests.exercises.proofs import Flaw, Proof

SEARCH_IN_SQL = """
from memkit import ConversationChain, HybridMemory, SQLChatMessageHistory

class Helper:
    def __init__(self, folder, llm, budget):
        self.path, self.llm, self.budget = folder / "chats.db", llm, budget

    def history(self, user):
        return SQLChatMessageHistory(user, self.path)

    def chat(self, user, text):
        memory = HybridMemory(
            chat_memory=self.history(user), embeddings=None, recent_turns=1, max_token_limit=200
        )
        chain = ConversationChain(llm=self.llm, memory=memory)
        while (over := chain.preview(text).prompt_tokens - self.budget) > 0:
            memory.max_token_limit = max(memory.max_token_limit - over - 10, 0)
        return chain.predict(text)

    def forget(self, user):
        self.history(user).clear()

def make_assistant(folder, llm, writer, budget):
    return Helper(folder, llm, budget)
"""

SUMMARY_IN_ONE_FILE = """
import json

class Helper:
    def __init__(self, folder, llm, writer, budget):
        self.file, self.llm, self.writer, self.budget = folder / "notes.json", llm, writer, budget
        self.notes = json.loads(self.file.read_text()) if self.file.exists() else {}

    def save(self):
        self.file.write_text(json.dumps(self.notes))

    def chat(self, user, text):
        notes = self.notes.get(user, "")
        reply = self.llm.invoke(f"Notes: {notes}\\nHuman: {text}\\nAI:")
        self.notes[user] = self.writer.invoke(f"Update these notes.\\n{notes}\\n{text}")
        self.save()
        return reply

    def forget(self, user):
        self.notes.pop(user, None)
        self.save()

make_assistant = Helper
"""

FACTS_IN_SQL = """
from memkit import ConversationChain, FactMemory, SQLChatMessageHistory

class make_assistant:
    def __init__(self, folder, llm, writer, budget):
        self.db, self.llm, self.writer, self.budget = folder / "facts.db", llm, writer, budget

    def chat(self, user, text):
        memory = FactMemory(
            llm=self.writer,
            chat_memory=SQLChatMessageHistory(user, self.db),
            max_token_limit=self.budget - self.llm.get_num_tokens(text) - 30,
        )
        return ConversationChain(llm=self.llm, memory=memory).predict(text)

    def forget(self, user):
        SQLChatMessageHistory(user, self.db).clear()
"""

SUMMARY_IN_SQL = """
from memkit import ConversationChain, ConversationSummaryMemory, SQLChatMessageHistory

class make_assistant:
    def __init__(self, folder, llm, writer, budget):
        self.db, self.llm, self.writer = folder / "chats.db", llm, writer

    def chat(self, user, text):
        history = SQLChatMessageHistory(user, self.db)
        memory = ConversationSummaryMemory(llm=self.writer, chat_memory=history)
        return ConversationChain(llm=self.llm, memory=memory).predict(text)

    def forget(self, user):
        SQLChatMessageHistory(user, self.db).clear()
"""

READ = 'notes = self.notes.get(user, "")'
WRITE = 'self.writer.invoke(f"Update these notes.\\n{notes}\\n{text}")'
FORGET = "self.notes.pop(user, None)\n        self.save()"


def proof(*wrong):
    others = [SEARCH_IN_SQL, FACTS_IN_SQL, SUMMARY_IN_SQL]
    return Proof(SUMMARY_IN_ONE_FILE, list(wrong), also_right=others)


PROOFS = {
    "restarts": proof(
        Flaw("not-stored", "inside `folder`", old="self.file.exists()", new="False"),
        Flaw("old-fact-lost", "keep notes", old=WRITE, new='f"{notes} {text}"[-200:]'),
        Flaw("no-reply", "return its reply", old="return reply", new="print(reply)"),
        Flaw("no-message", "new message", old="Human: {text}", new="Human:"),
    ),
    "users_apart": proof(
        Flaw("leak", "under `user`", old=READ, new='notes = " ".join(self.notes.values())'),
        Flaw("leak", "Another user's", old=READ, new=f"user = user.lower(); {READ}"),
        Flaw("own-lost", "missing", old=READ, new='notes = ""'),
        Flaw("file-name", "valid", old=READ, new=f"(self.file.parent / user).touch(); {READ}"),
    ),
    "in_budget": proof(
        Flaw("over-budget", "budget is", old=WRITE, new='f"{notes} {text}"'),
        Flaw("nothing-kept", "would fit", old=READ, new='notes = ""'),
        Flaw(
            "long-message",
            "less room",
            old=WRITE,
            new='" ".join(f"{notes} {text}".split()[20 - self.budget :])',
        ),
    ),
    "corrections": proof(
        Flaw("old-last", "after the new", old=WRITE, new='f"{text} {notes}"'),
        Flaw("new-missing", "missing", old="{notes}\\n{text}", new="{text}\\n{notes}"),
        Flaw("other-lost", "gate code", old=WRITE, new='text if "code is" in text else notes'),
    ),
    "forgetting": proof(
        Flaw("on-disk", "still in the file", old=FORGET, new="self.notes.pop(user, None)"),
        Flaw("others-lost", "another", old=FORGET, new="self.notes = {}; self.save()"),
        Flaw(
            "not-forgotten",
            "came back",
            old=FORGET,
            new="self.file.write_text(json.dumps(self.notes | {user: '', 'ana': ''}))",
        ),
    ),
}
