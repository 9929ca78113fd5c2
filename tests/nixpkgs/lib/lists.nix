lib: rec {
  inherit (builtins)
    all
    any
    concatLists
    concatMap
    elem
    elemAt
    filter
    foldl'
    genList
    groupBy
    head
    isList
    length
    map
    partition
    sort
    tail
    ;

  singleton = item: [ item ];
  optional = condition: item: optionals condition [ item ];
  optionals = condition: items: if condition then items else [ ];
  toList = value: if isList value then value else [ value ];
  flatten = value: if isList value then concatMap flatten value else [ value ];
  forEach = lib.flip map;
  imap0 = function: items: genList (index: function index (elemAt items index)) (length items);
  imap1 = function: imap0 (index: function (index + 1));
  range = from: to: genList (offset: from + offset) (lib.max 0 (to - from + 1));
  reverseList = items: imap1 (position: _: elemAt items (length items - position)) items;
  foldl = foldl';
  foldr =
    function: start: items:
    if items == [ ] then start else function (head items) (foldr function start (tail items));

  take = count: items: genList (elemAt items) (lib.min count (length items));
  drop = count: items: map (elemAt items) (range count (length items - 1));
  last = items: elemAt items (length items - 1);
  init = items: take (length items - 1) items;
  count = wanted: items: length (filter wanted items);
  findFirst =
    wanted: fallback:
    foldr (item: later: if wanted item then item else later) fallback;

  remove = unwanted: filter (item: item != unwanted);
  subtractLists = unwanted: filter (item: !elem item unwanted);
  intersectLists = wanted: filter (item: elem item wanted);
  unique = foldl' (seen: item: seen ++ optional (!elem item seen) item) [ ];
}
