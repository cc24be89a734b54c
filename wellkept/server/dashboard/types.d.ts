// The replies of views/*.py, and the few types that the scripts share.

type Child = Node | string | false | 0 | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>;
type Arguments = Record<string, unknown>;
type Place = Record<string, string>;

type Kind = "project" | "personal" | "answer" | "task" | "tool" | "message";
type State = "active" | "archived" | "superseded" | "expired" | "suggested";

interface Card {
  id: string;
  kind: Kind;
  type: string;
  state: State;
  query: string;
  response: string;
  tags: string[];
  at: string;
  valid_until: string | null;
  because: "inferred" | "replaced" | "edited" | "merged" | null;
  superseded_by: string | null;
  speaker: string | null;
  author: string | null;
  project: string | null;
  session_id: string | null;
  pinned: boolean;
  about: string | null;
  files: string[];
  origin: string | null;
  lesson?: { outcome: string; support: number; frequency: number; utility: number };
}

type Sourced = Card & { said_in: string[] };
type Detail = Card & { timeline: Sourced[]; subjects: string[]; has_conversation: boolean };
type Call = { success: boolean; seconds: number | null };
type Side = { id: string; at: string; project?: string | null; query?: string; response?: string; content?: string };
type Pair = { older: Side; newer: Side };
type Changed = { retired?: { id: string; content: string }[]; warnings?: string[] };
type Listing<Item> = { memories: Item[]; more: boolean; warnings?: string[]; store_is_empty?: boolean };
type Counts = Partial<Record<Kind, number>>;
type Neighbour = { name: string; memory_ids: string[]; memories: number };

interface Project {
  name: string;
  locations: string[];
  counts: Counts;
  excluded: boolean;
  updated_at: string | null;
}

interface Overview {
  workspace: string;
  workspaces: string[];
  projects: string[];
  project: Project | null;
  counts: Counts;
  warnings: string[];
  read_only: boolean;
  logs_decisions: boolean;
}

interface Recalled {
  id: string;
  kind: Kind;
  content: string;
  at: string;
  project?: string;
  speaker?: string;
  maybe_outdated_by?: string;
  check?: string;
  via?: string;
  truncated?: boolean;
  shared_words: string[];
}

interface Trial {
  recalled: Recalled[];
  prompt_context: string;
  action: string;
  reason: string;
  scores: Record<string, number>;
  candidates: (Card & { score: number; differences: string[] })[];
  warnings: string[];
}

interface Decision {
  at: string;
  query: string;
  action: string;
  reason: string;
  wrong: boolean;
  memory: Card | null;
  told: Card | null;
}

interface Change {
  id: string;
  action: "erase" | "cut";
  kind: string;
  because: string;
  words: string[];
  text: string;
  project: string | null;
}

interface Preview {
  count: number;
  changes: Change[];
  code: string;
  remains: string[];
}

interface Views {
  overview: Overview;
  memories: Listing<Card>;
  detail: Detail;
  conversations: Listing<Card>;
  conversation: Listing<Card>;
  tools: Listing<Card & { calls: Call[] }>;
  projects: { projects: Project[] };
  project: { briefing: string; pinned: Card[]; to_check: (Card & { check: string })[]; warnings: string[] };
  subjects: { subjects: string[] };
  subject: { name: string; spellings: string[]; memories: Card[]; history: Card[]; neighbours: Neighbour[] };
  merge_subjects: Changed;
  part_subject: Changed;
  review: { conflicts: (Pair & { likely_change: boolean })[]; duplicates: Pair[]; retired: Pair[] };
  suggestions: Listing<Sourced>;
  merge: Changed;
  ask: Trial;
  decisions: Listing<Decision>;
  add: Changed;
  change_several: Changed;
  what_would_go: Preview;
  forget: { count: number; remains: string[] };
  update_memory: Changed;
  report_outcome: Changed;
}
