mod crashes;
mod queries;
mod round_trip;
mod shell;
mod tables;
mod text_tables;
mod warehouse;
