"""The grammar is written in simplified Chinese, and reads traditional too. Users' text is never converted."""

import re

# Each traditional character that the grammar needs, before its simplified form.
_PAIRS = """
    這这 個个 條条 們们 對对 錯错 沒没 說说 記记 憶忆 為为 於于 關关 請请 幫帮 給给 別别 刪删 剛刚 纔才 過过
    時时 現现 經经 實实 應应 該该 換换 從从 遷迁 歡欢 習习 慣惯 團团 隊队 項项 戶户 須须 週周 禮礼 點点 僅仅
    適适 針针 樣样 麼么 棄弃 廢废 規规 則则 確确 準准 認认 贊赞 讚赞 屬属 誤误 亂乱 變变 曆历 並并 當当 絕绝
    無无 問问 題题 係系 際际 糾纠 體体 盡尽 許许 難难 壓压 來来 顯显 講讲 幹干 覺觉 謝谢 還还 會会 總总 與与
    嗎吗 裡里 裏里 兒儿 幾几 後后 煩烦 讓让 餓饿 萬万 務务 話话 內内 錄录 著着 買买 帶带 藥药 開开 諷讽 頭头
    厲厉 兩两 吶呐 額额 黃黄 銷销 聽听 擔担 氣气 見见
"""
_TO_SIMPLIFIED = {ord(pair[0]): pair[1] for pair in _PAIRS.split()}
_TRADITIONAL = {
    simple: "".join(chr(code) for code, it in _TO_SIMPLIFIED.items() if it == simple)
    for simple in _TO_SIMPLIFIED.values()
}
_CLASS_OR_CHARACTER = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|.")


def simplified(text: str) -> str:
    return text.translate(_TO_SIMPLIFIED)


def pattern(source: str) -> re.Pattern[str]:
    """Matches in either case and either script."""
    return re.compile(_CLASS_OR_CHARACTER.sub(lambda match: _widened(match[0]), source), re.IGNORECASE)


def _widened(piece: str) -> str:
    both = "".join(character + _TRADITIONAL.get(character, "") for character in piece)
    return both if both == piece or piece.startswith("[") else f"[{both}]"
