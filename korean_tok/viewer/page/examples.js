// The texts that the page offers. They are model-written.

export const EXAMPLES = {
  particles: "아버지가 방에 들어가신다. 고양이도 창가에서 잔다.",
  endings: "먹었다, 먹겠습니다, 드셨어요, 먹고 싶었는데",
  newWords: "갓생 살다 킹받아서 똠얌꿍 먹음ㅋㅋ",
  unspaced: "아버지가방에들어가신다 오늘밤나무사온다",
  numbers: "2026년 3월, 커피값이 4,500원으로 12.5% 올랐다.",
  code: 'def greet(name):\n    # 이름을 받아서 인사한다\n    return f"안녕, {name}님!"',
};
