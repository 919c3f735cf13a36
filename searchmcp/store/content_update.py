"""Stores one reading of one file as its parts come, so that they are searchable and survive a stop."""

import json
from collections.abc import Sequence

from searchmcp.model import FileFacts, Part, Segment, Status
from searchmcp.store import contents
from searchmcp.store.contents import Checkpoint, Earlier, StoredPart
from searchmcp.store.file_documents import FileDocuments, Settled
from searchmcp.store.ocr_pages import OcrPageRow
from searchmcp.store.writer import StoredFile, Writer


class ContentUpdate:
    """Fills a new content, or amends the `earlier` one: all of it or, if `resumed`, from its checkpoint on."""

    def __init__(self, writer: Writer, file: StoredFile, earlier: Earlier | None = None, resumed: bool = False) -> None:
        self._writer = writer
        self._file = file
        self._checkpoint = earlier.checkpoint if earlier and resumed else None
        # The earlier parts that this reading has not met yet, by member.
        self._unmet: dict[int | None, list[StoredPart]] = {}
        self._last_part = 0
        self.parts: list[StoredPart] = []
        if earlier:
            self.content = earlier.content
            self._amend(earlier)
        else:
            self.content = writer.new_id("contents")
            self.documents = FileDocuments(writer, file)
            writer.let_go_of_content(file)
        self._is_held = earlier is not None

    def _amend(self, earlier: Earlier) -> None:
        writer = self._writer
        parts = contents.parts_of(writer.database, self.content, self._checkpoint)
        self.documents = FileDocuments(writer, self._file, Settled(self.content, parts) if self._checkpoint else None)
        self._last_part = max([self._checkpoint.last_part if self._checkpoint else 0, *(part.id for part in parts)])
        for part in parts:
            self._unmet.setdefault(part.member if part.member in earlier.members else None, []).append(part)
        # Half a member must not be taken for a part of the whole one that is read next.
        self._discard([part for part in self._unmet.get(None, ()) if part.member is not None])
        self._save(None, 0, earlier.versions)

    def add(self, part: Part, segments: Sequence[Segment], ocr_pages: Sequence[OcrPageRow]) -> None:
        writer, tokens = self._writer, sum(segment.tokens for segment in segments)
        number = self._last_part = writer.new_id("parts")
        unread = sum(bool(page.gap) for page in ocr_pages)
        names = (part.inner_path, part.parent_path, part.name, part.type)
        dates = (part.created, part.modified, part.has_own_date)
        state = (part.size, part.status, part.reason)
        writer.batch.add("part", number, self.content, *names, *state, *dates, tokens, unread, part.member)
        for page in ocr_pages:
            writer.batch.add("ocr_page", number, *page)
        writer.add_segments(number, segments)
        stored = StoredPart(number, *names, part.status, part.reason, tokens, unread, part.member, part.modified)
        self.parts.append(stored)
        self.documents.put(stored)

    def keep(self, member: Part) -> None:
        """The member has the bytes of an earlier one, perhaps under another name."""
        parts = self._unmet.pop(member.member)
        root = next(part for part in parts if part.parent_path == "")
        if member.modified not in (None, root.modified):
            self._writer.batch.add("date_part", member.modified, root.id)
        for part in parts:
            self.documents.put(part if root.inner_path == member.inner_path else self._renamed(part, root, member))

    def pause(self, versions: str, checkpoint: Checkpoint | None) -> None:
        """Record how far the reading is. More parts follow."""
        if not self._is_held:
            self._writer.batch.add("hold", self.content, self._file.id)
            self._is_held = True
        # Going on from a checkpoint keeps all that was stored before it, which must then hold nothing stale.
        if checkpoint and not any(self.documents.old) and not any(p.inner_path for p in self._unmet_parts()):
            self._checkpoint = checkpoint._replace(last_part=self._last_part)
        self._save(None, 0, versions)

    def finish(self, facts: FileFacts, key: str | None, versions: str, checkpoint: Checkpoint | None) -> None:
        """The file's own part was the last to be added."""
        if self._unmet:
            self._discard(self._unmet_parts())
        if self.documents.old:
            # Dropping them may take several commits, and none may leave parts without their content.
            self.pause(versions, None)
        self.documents.settle(facts, self.content, self.parts[-1])
        if checkpoint:
            self._checkpoint = checkpoint._replace(last_part=self._last_part)
        self._save(key, facts.size, versions)

    def _renamed(self, part: StoredPart, root: StoredPart, member: Part) -> StoredPart:
        def moved(path: str) -> str:
            return member.inner_path + path.removeprefix(root.inner_path)

        parent, name = ("", member.name) if part is root else (moved(part.parent_path or ""), part.name)
        self.documents.drop_of(part.id)
        self._writer.batch.add("rename_part", moved(part.inner_path), parent, name, part.id)
        return part._replace(inner_path=moved(part.inner_path), parent_path=parent, name=name)

    def _unmet_parts(self) -> list[StoredPart]:
        return [part for parts in self._unmet.values() for part in parts]

    def _discard(self, parts: Sequence[StoredPart]) -> None:
        """They go to a content of no file, which is collected once no document shows them."""
        if parts:
            spent = self._writer.new_id("contents")
            self._writer.batch.add("release", spent)
            for part in parts:
                self._writer.batch.add("move_part", spent, part.id)

    def _save(self, key: str | None, size: int, versions: str) -> None:
        checkpoint = self._checkpoint and json.dumps(self._checkpoint)
        self._writer.batch.add("content", self.content, key, size, self._writer.recipe(versions), checkpoint)


def name_only(writer: Writer, file: StoredFile, facts: FileFacts, part: Part, versions: str) -> None:
    """Give a file one document that has no text, so that it can be found by name."""
    assert part.status not in (Status.INDEXED, Status.CONTAINER)
    update = ContentUpdate(writer, file)
    update.add(part, (), ())
    update.finish(facts, None, versions, None)
