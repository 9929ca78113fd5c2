lib: rec {
  fix =
    function:
    let
      result = function result;
    in
    result;
  extends =
    overlay: function: final:
    let
      prev = function final;
    in
    prev // overlay final prev;
  composeExtensions =
    first: second: final: prev:
    let
      changes = first final prev;
    in
    changes // second final (prev // changes);
  composeManyExtensions = lib.foldl' composeExtensions (_: _: { });

  # Takes a set, `prev: set` or `final: prev: set`.
  toExtension =
    change: final: prev:
    if !lib.isFunction change then
      change
    else if lib.isFunction (change prev) then
      change final prev
    else
      change prev;
}
