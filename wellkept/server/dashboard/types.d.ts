// The replies of views/*.py, and the few types that the scripts share.

type Child = Node | string | false | 0 | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>;
type Arguments = Record<string, unknown>;
type Place = Record<string, string>;

type Kind = "project" | "personal" | "answer" | "task" | "tool" | "message" | "commit";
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
  updated_at: string;
  title: string;
  avoid: string[];
  shared: string | null;
  commit: string | null;
  check?: string | null;
  is_related?: boolean;
  found_by?: { id: string; text: string } | null;
  lesson?: { outcome: string; support: number; frequency: number; utility: number };
}

type Sourced = Card & { said_in: string[] };
type Detail = Card & { timeline: Sourced[]; subjects: string[]; has_conversation: boolean; digest: Record<string, string[]> };
type Call = { success: boolean; seconds: number | null };
type Worded = { title?: string; query?: string; response?: string; content?: string };
type Pair = { older: Card; newer: Card };
type Changed = { changed?: Card[]; retired?: Card[]; warnings?: string[]; is_new?: boolean };
type Listing<Item> = { memories: Item[]; more: boolean; warnings?: string[]; store_is_empty?: boolean; matching?: number | null };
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
  title?: string;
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

interface Told {
  id: string;
  title: string;
  form: "whole" | "title" | "pointer" | "suggestion";
  occasion: "briefing" | "resumption" | "prompt" | "failure";
}

interface ConversationActivity {
  id: string | null;
  title: string | null;
  at: string;
  session_id: string | null;
  project: string | null;
  client: string | null;
  tokens: number;
  told: Told[];
}

interface Activity {
  tokens: number;
  days: { day: string; tokens: number }[];
  count: number;
  conversations: ConversationActivity[];
  opened: { id: string; title: string; times: number }[];
}

interface Decision {
  id: string;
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
  project: { briefing: string; pinned: Card[]; to_check: Card[]; warnings: string[] };
  subjects: { subjects: string[] };
  subject: { name: string; spellings: string[]; memories: Card[]; history: Card[]; neighbours: Neighbour[] };
  merge_subjects: Changed;
  part_subject: Changed;
  review: { conflicts: (Pair & { likely_change: boolean })[]; duplicates: Pair[]; retired: Pair[] };
  suggestions: Listing<Sourced>;
  merge: Changed;
  ask: Trial;
  activity: Activity;
  decisions: Listing<Decision>;
  add: Changed;
  change_several: Changed;
  what_would_go: Preview;
  forget: { count: number; remains: string[] };
  update: Changed;
  report_wrong: Changed;
}
