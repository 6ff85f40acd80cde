"""gcc in another language. Only the frame of each line is put into English, for the usual reader."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from bot.model.scan import Diagnostic
from bot.parsers.base import Cursor, Found, Parser, Rank, regex
from bot.parsers.c.compilers import read_driver_message, read_message
from bot.parsers.shapes import NUMBER, WHOLE_PATH, severity_of

# Every translation in the message catalogues of gcc 12 and 14.
_TRANSLATIONS = {
    "warning": (
        "advarsel|Warnung|προειδοποίηση|aviso|varoitus|attention|upozorenje|peringatan|警告|გაფრთხილება"
        "|let op|предупреждение|упозорење|varning|UYARI|попередження|cảnh báo"
    ),
    "error": (
        "fejl|Fehler|σφάλμα|virhe|erreur|greška|エラー|fout|ошибка|грешка|fel|hata|помилка|lỗi|错误|錯誤"
    ),
    "fatal error": (
        "fatal fejl|schwerwiegender Fehler|μοιραίο σφάλμα|error fatal|vakava virhe|erreur fatale"
        "|fatalna greška|致命的エラー|ფატალური შეცდომა|fatale fout|фатальная ошибка|кобна грешка"
        "|ödesdigert fel|ölümcül hata|критична помилка|lỗi nghiêm trọng|致命错误|嚴重錯誤"
    ),
    "internal compiler error": (
        "intern oversætterfejl|interner Compiler-Fehler|εσωτερικό σφάλμα μεταγλωττιστή"
        "|error interno del compilador|kääntäjän sisäinen virhe|erreur interne du compilateur"
        "|interna greška kompajlera|internal kompiler error|コンパイラ内部エラー|შიდა კომპლატორის შეცდომა"
        "|interne compilerfout|внутренняя ошибка компилятора|унутрашња грешка компилатора"
        "|internt kompilatorfel|derleyici iç hatası|внутрішня помилка компілятора|lỗi biên dịch nội bộ"
        "|编译器内部错误|編譯器內部錯誤"
    ),
    "sorry, unimplemented": (
        "desværre, ikke implementeret|nicht implementiert|συγγνώμη, δεν έχει υλοποιηθεί"
        "|lo sentimos, sin implementar|désolé, pas implémenté|nije implementirano"
        "|maaf, tidak terimplementasi|残念ですが未実装です|განხორციელებული არაა|пока не реализовано"
        "|извините, није имплементирано|ledsen, inte implementerat|özür, daha gerçeklenmedi"
        "|вибачте, не реалізовано|tiếc là chưa thực hiện|对不起，尚未实现|對不起，尚未實作"
    ),
    "note": (
        "bemærk|Anmerkung|σημείωση|nota|huom|napomena|catatan|備考|замечание|напомена|anm|bilgi|примітка"
        "|зауваження|ghi chú|附注|附註"
    ),
}
_ENGLISH = {word: english for english, words in _TRANSLATIONS.items() for word in words.split("|")}
_LINE = rf"(?::{NUMBER}){{1,2}}+"
_HEADLINE = regex(
    rf"(?P<place>\s*+{WHOLE_PATH}(?:{_LINE})?): (?P<word>[^\s:：][^:：]*)(?:: |：)(?P<message>.*)"
)
_OPTION = regex(r" \[-W(?P<promoted>error=)?[\w+=-]+\]$")
_REQUIRED = regex(rf"(?P<place>\s*+{WHOLE_PATH}{_LINE}):   \S.*")
_INCLUDED = regex(rf"[^|\d]+[ ：](?P<place>[^\s:：]++{_LINE})[,:]")
_SCOPE = regex(rf"(?P<path>\s*+{WHOLE_PATH}): \S.*[:：]")


def _english_word(word: str, message: str) -> str | None:
    if english := _ENGLISH.get(word.rstrip()):
        return english
    # In a language that is not listed, the option's name tells. It is never translated.
    if severity_of(word) or word in ("note", "remark") or not (option := _OPTION.search(message)):
        return None
    return "error" if option["promoted"] else "warning"


def _headline(line: str) -> str | None:
    found = _HEADLINE.fullmatch(line)
    word = found and _english_word(found["word"], found["message"])
    return f"{found['place']}: {word}: {found['message']}" if found and word else None


def _in_english(line: str) -> str:
    line = _headline(line) or line
    # Of the notes that end in a colon, only this one is indented.
    if ": note:   " in line and line.endswith((":", "：")):
        return f"{line.partition(': note: ')[0]}: note:   template argument deduction/substitution failed:"
    if required := _REQUIRED.fullmatch(line):
        return f"{required['place']}:   required from here"
    if included := _INCLUDED.fullmatch(line):
        return f"In file included from {included['place']}:"
    scope = _SCOPE.fullmatch(line)
    return f"{scope['path']}: In scope:" if scope else line


class _InEnglish:
    """A cursor whose lines have English frames."""

    def __init__(self, cursor: Cursor, line: str) -> None:
        self._cursor, self.line = cursor, line

    def ahead(self, skipped: int = 0) -> Iterator[str]:
        return map(_in_english, self._cursor.ahead(skipped))

    def behind(self) -> Iterator[str]:
        return map(_in_english, self._cursor.behind())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cursor, name)


def _read_translated(cursor: Cursor) -> Found | None:
    if not (line := _headline(cursor.line)):
        return None
    english = cast("Cursor", _InEnglish(cursor, line))
    found = read_message(english)
    if found is None and (found := read_driver_message(english)) is None:
        return None
    # With no text of its own, a diagnostic is quoted as the log has it.
    return [replace(each, text="") if isinstance(each, Diagnostic) else each for each in found]


_TRIGGERS = (*(f": (?:{words})" for english, words in _TRANSLATIONS.items() if english != "note"), r" \[-W")
PARSERS = (Parser(triggers=_TRIGGERS, read=_read_translated, rank=Rank.FALLBACK),)
TOOLS = ()
