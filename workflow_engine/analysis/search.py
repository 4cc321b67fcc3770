"""A bounded search of the markings of one scope.

Steps never compete for a token, so every order of concurrent steps ends in the same marking. The search
therefore tries one order only, always moving the most upstream token. That order also brings tokens that head
for the same merge to it together.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import cached_property

from workflow_engine.analysis.moves import Ending, Move
from workflow_engine.analysis.petri_net import Marking, Net, State, Step

ORIGIN: Marking = ()
Run = list[Move]


class Search:
    def __init__(self, net: Net, budget: int) -> None:
        self.net = net
        self.budget = budget
        self.spent = 0
        self.next: dict[State, list[tuple[Move, State]]] = {ending: [] for ending in Ending}
        self.fired: set[str] = set()
        self.stuck: dict[str, list[Marking]] = defaultdict(list)
        """Markings in which nothing can move, by the most upstream node that holds a token."""
        self.collisions: dict[str, list[Marking]] = defaultdict(list)
        self.cut: set[State] = set()
        """Markings left unexplored."""
        self.next[ORIGIN] = [(move, net.marking(move)) for move in net.beginnings]
        self._explore(state for _, state in self.next[ORIGIN])

    @property
    def exceeded_budget(self) -> bool:
        return not self.net.rules.exhaustive or (bool(self.cut) and self.spent >= self.budget)

    @property
    def complete(self) -> bool:
        return not self.cut and self.net.rules.exhaustive

    def _explore(self, states: Iterable[State]) -> None:
        net, stack = self.net, list(states)
        while stack:
            marking = stack.pop()
            if marking in self.next or isinstance(marking, Ending):
                continue
            self.next[marking] = []
            if self.spent >= self.budget or net.overflows(marking):
                self.cut.add(marking)
            elif first := next(net.enabled(marking), None):
                stack += self._fire(*first, marking)
            else:
                holders = (net.owners[place].node.id for place in marking if place != net.multiplied)
                self.stuck[min(holders, key=net.rank.__getitem__)].append(marking)

    def _fire(self, step: Step, taken: list[int], marking: Marking) -> list[State]:
        self.fired.add(step.node.id)
        if self.net.collides(step, marking):
            self.collisions[step.node.id].append(marking)
        moves = self.next[marking] = list(self.net.fire(step, taken, marking))
        # Large markings cost more time and memory each.
        self.spent += len(moves) * (1 + len(marking) // 32)
        return [state for _, state in moves]

    def run(
        self, goal: Callable[[Move, State], bool], allowed: Callable[[Move], bool] = lambda _: True
    ) -> Run | None:
        """Returns the shortest run of allowed moves whose last move meets the goal."""
        came: dict[State, tuple[Move, State]] = {}
        queue = deque[State]([ORIGIN])
        while queue:
            state = queue.popleft()
            for move, following in self.next[state]:
                if not allowed(move):
                    continue
                if goal(move, following):
                    run = [move]
                    while state != ORIGIN:
                        move, state = came[state]
                        run.append(move)
                    return run[::-1]
                if following not in came:
                    came[following] = move, state
                    queue.append(following)
        return None

    def run_to(self, markings: Iterable[State]) -> Run:
        goals = set(markings)
        return self.run(lambda _, state: state in goals) or []

    def marking_after(self, run: Run) -> Marking:
        state: State = ORIGIN
        for move in run:
            state = dict(self.next[state])[move]
        assert not isinstance(state, Ending)
        return state

    @cached_property
    def moves(self) -> set[Move]:
        return {move for moves in self.next.values() for move, _ in moves}

    @cached_property
    def previous(self) -> dict[State, list[State]]:
        previous: dict[State, list[State]] = defaultdict(list)
        for state, moves in self.next.items():
            for _, following in moves:
                previous[following].append(state)
        return previous
