// The texts that the page offers. They are model-written.

export const EXAMPLES = {
  particles: "고양이도 창가에서 나비를 기다린다.",
  endings: "갔다, 가셨어요, 가겠습니다, 가더라도",
  newWords: "갓생 살다 킹받아서 똠얌꿍ㅋㅋ",
  unspaced: "아버지가방에들어가신다 아기다리고기다리던방학",
  numbers: "2026년에 4,500원으로 12.5% 올랐다.",
  code: 'def greet(name):\n    # 이름을 받아서 인사한다\n    return f"안녕, {name}님!"',
};
