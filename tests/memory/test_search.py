"""Recall in many scripts. Every sentence was written by a model."""

import pytest

from tests.memory.test_language import memory
from trackrecord.domain.memory.search import ranked


@pytest.mark.parametrize(
    ("query", "found", "missed"),
    [
        ("Docker", "夜はDockerでビルドします", "Dockerfile lives in the root"),
        ("ビルド", "夜はDockerでビルドします", "ビールが好きです"),
        ("ねこ", "ねこがすきです", "いぬがすきです"),
        ("회의", "회의는 월요일입니다", "회사는 서울에 있다"),
        ("회의를", "회의는 월요일입니다", "회사는 서울에 있다"),
        ("프로젝트를", "프로젝트는 끝났다", "프로그램을 배포합니다"),
        ("배포하다", "프로그램을 배포합니다", "배가 고프다"),
        ("กาแฟ", "ฉันดื่มกาแฟทุกเช้า", "การประชุมวันจันทร์"),
        ("ชอบกาแฟ", "ฉันดื่มกาแฟทุกเช้า", "ฉันออกกำลังกาย"),
        ("การประชุม", "ประชุมวันจันทร์", "การบ้านเสร็จแล้ว"),
        ("चाय", "मुझे चाय पसंद है", "यह चार बजे होता है"),
        ("किताब", "किताबें मेज़ पर हैं", "कितना समय है"),
        ("कला", "उसे कला पसंद है", "वह कल आया"),
        ("है", "मुझे चाय पसंद है", "वह कल आया"),
        ("встреча", "Встречи по средам", "Ветер сильный"),
        ("اجتماع", "الاجتماع يوم الاثنين", "الجامعة بعيدة"),
        ("茶", "用户喜欢绿茶", "用户喜欢咖啡"),
        ("policy", "Reviews the policies", "Calls the police"),
        ("deployment", "We deploy daily", "We depend on it"),
        ("C++", "We write C++", "We write C#"),
    ],
)
def test_a_word_is_found_in_its_other_forms_and_not_in_other_words(query, found, missed):
    assert ranked([memory(missed), memory(found)], query) == [memory(found)]
